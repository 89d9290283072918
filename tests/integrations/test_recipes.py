"""What the manual tells people to set on other platforms."""

import json
import re

import pytest
import yaml

from grader.grading.tasks import submission_seconds
from tests.support.courses import COURSE
from tests.support.paths import ROOT

JOBS = ROOT / "docs/ci"
PAGE = (ROOT / "docs/ci.md").read_text()
SUBMISSION_SECONDS = max(submission_seconds(COURSE, module) for module in COURSE.modules.values())
START_SECONDS = 60


def test_the_prairielearn_question_outlasts_a_submission():
    (block,) = re.findall(r"```json\n(.*?)```", PAGE.partition("## PrairieLearn")[2], re.DOTALL)
    question = json.loads(block)
    assert question["gradingMethod"] == "External"
    assert (
        SUBMISSION_SECONDS + START_SECONDS <= question["externalGradingOptions"]["timeout"] <= 600
    )


@pytest.mark.parametrize("platform", ["PrairieLearn", "Gradescope"])
def test_the_manual_says_which_modules_fit_in_ten_minutes(platform):
    (fits,) = re.findall(rf"(?m)^\| {platform} \|.*`cpu_seconds` up to (\d+)", PAGE)
    assert SUBMISSION_SECONDS <= 60 * int(fits) == 600 - START_SECONDS


@pytest.mark.parametrize("where", ["local", "remote"])
def test_a_job_outlasts_every_module(where):
    github = yaml.safe_load((JOBS / f"github-{where}.yml").read_text())["jobs"]["grade"]
    gitlab = yaml.safe_load((JOBS / f"gitlab-{where}.yml").read_text())["grade"]
    minutes = min(github["timeout-minutes"], int(gitlab["timeout"].removesuffix(" minutes")))
    assert 60 * minutes >= len(COURSE.modules) * SUBMISSION_SECONDS + START_SECONDS


def test_the_workflows_use_no_deprecated_action():
    used = [re.findall(r"uses: (\S+)", path.read_text()) for path in JOBS.glob("github-*.yml")]
    assert used == [["actions/checkout@v6"]] * 2
