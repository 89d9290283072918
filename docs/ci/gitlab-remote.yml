# Save as .gitlab-ci.yml. Set the variables GRADER_PACKAGE, GRADER_URL and (masked) GRADER_TOKEN.
# Each run is a submission, and may use up an attempt.
grade:
  image: python:3.12
  timeout: 30 minutes
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - pip install --quiet "$GRADER_PACKAGE"
    - ol check M03.3 --remote --format junit --output report.xml
  artifacts:
    when: always
    reports:
      junit: report.xml
