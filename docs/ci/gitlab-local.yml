# Save as .gitlab-ci.yml, and set the variable GRADER_PACKAGE.
grade:
  image: python:3.12
  timeout: 15 minutes
  script:
    - pip install --quiet "$GRADER_PACKAGE"
    # The graded code runs as another user, who must not be able to write the report.
    - chmod -R go-w .
    - ol check --all --runtime process --format junit --output report.xml
  artifacts:
    when: always
    reports:
      junit: report.xml
