# Save as .github/workflows/grade.yml, and set the variable GRADER_PACKAGE.
name: Grade
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # The job is root in here, so the graded code runs as another user and cannot write the summary.
    container: python:3.12
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install the grader
        run: pip install --quiet "$GRADER_PACKAGE"
        env:
          GRADER_PACKAGE: ${{ vars.GRADER_PACKAGE }}
      - name: Grade
        run: ol check --all --runtime process --format github
