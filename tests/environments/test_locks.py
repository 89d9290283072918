import pytest

from grader.course.loading import MANIFEST, course_from
from grader.course.locks import LOCKS, canonical, head_for
from grader.environments.building import needs_building
from grader.environments.installer import check_requirement
from grader.environments.sides import sides_of
from grader.errors import CourseError, UsageError
from grader.sandbox.runtimes.environment import BARE
from tests.support.courses import COURSE

PIN = f"six==1.17.0 ; os_name != 'nt' \\\n    --hash=sha256:{'a' * 64}"


def course_with(named, lock):
    files = {MANIFEST: f"packages = {named}".encode()}
    return course_from(COURSE.files | files | ({LOCKS["packages"]: lock.encode()} if lock else {}))


def test_the_bundled_course_needs_nothing():
    assert not needs_building(COURSE)
    for sides in (sides_of(COURSE, module) for module in COURSE.modules.values()):
        assert sides.solution == sides.tests == sides.shared == BARE


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_lock_is_a_part_of_the_version(ending):
    lock = f"{head_for(['six'])}\n{PIN}\n".replace("\n", ending)
    one, other = (course_with(["six"], each) for each in (lock, lock.replace("1.17", "1.16")))
    assert one.package_names == {"six"} and one.version != other.version


@pytest.mark.parametrize(
    "lock",
    [
        "",
        f"{head_for(['seven'])}\n{PIN}",
        f"{head_for(['six'])}\nsix==1.17.0",
        f"{head_for(['six'])}\n--no-binary :all:\n{PIN}",
        f"{head_for(['six'])}\nsix @ file:///six.tar.gz --hash=sha256:{'a' * 64}",
    ],
)
def test_a_lock_that_is_stale_or_holds_more_than_pins_is_refused(lock):
    with pytest.raises(CourseError, match=r"course\.toml:1: .*Run `grader lock`"):
        course_with(["six"], lock)


@pytest.mark.parametrize(
    "text", ["-e .", "./own", "a @ https://example.org/a.zip", "a.whl", "a\nb", ""]
)
def test_only_a_name_is_a_package(text):
    with pytest.raises(UsageError, match="is no package"):
        check_requirement(text)


def test_names_are_compared_as_indexes_spell_them():
    assert canonical("Scikit_Learn[all]>=1.4") == "scikit-learn"
