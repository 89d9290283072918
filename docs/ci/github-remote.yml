# Save as .github/workflows/grade.yml. Set the variables GRADER_PACKAGE and GRADER_URL, and the
# secret GRADER_TOKEN. Each run is a submission, and may use up an attempt.
name: Grade
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 30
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
        run: ol check M03.3 --remote --format github
        env:
          GRADER_URL: ${{ vars.GRADER_URL }}
          GRADER_TOKEN: ${{ secrets.GRADER_TOKEN }}
