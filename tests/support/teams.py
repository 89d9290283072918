"""Teams on a site."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support.toy import set_policy


def make_team(site, module, *clients, name=""):
    members = [client.email for client in clients]
    made = site.instructor.post(
        f"/api/v1/modules/{module}/teams", json={"name": name, "members": members}
    )
    assert made.status_code == 201, made.text
    return made.json()["id"]


def new_team(site, module="base", size=2, **policy):
    """New students in one team. It sets the module's whole policy."""
    set_policy(site, module, **{"team_size": size} | policy)
    students = [site.new_client() for _ in range(size)]
    make_team(site, module, *students)
    return students


def at_once(*calls):
    """Their answers, in order."""
    start = threading.Barrier(len(calls))

    def call(each):
        start.wait()
        return each()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(call, calls))
