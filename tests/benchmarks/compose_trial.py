"""The Compose deployment, as the manual sets it up. It takes minutes, so it is no test in CI.

Usage: python -m tests.benchmarks.compose_trial. It needs docker-compose and the image that
docker/debian-base.sh makes, on which it builds stand-ins for the official images.
"""

import os
import re
import secrets
import ssl
import subprocess
import tempfile
from pathlib import Path

import httpx

from tests.support.courses import QR
from tests.support.files import write_tree
from tests.support.paths import ROOT
from tests.support.processes import eventually, free_port
from tests.support.server import submit

PUBLIC_URL = "https://grader.example.edu"
PYTHON = """
FROM mutation-grader-base
COPY certificates /certificates
ENV PIP_CERT=/certificates
"""
POSTGRES = r"""
FROM mutation-grader-base
RUN apt-get update -qq && apt-get install -qq --no-install-recommends postgresql >/dev/null \
    && install -d -o postgres -m 700 /var/lib/postgresql/data
USER postgres
ENV PGDATA=/var/lib/postgresql/data
CMD PATH=$PATH:$(echo /usr/lib/postgresql/*/bin); echo $POSTGRES_PASSWORD > /tmp/word; \
    initdb -E UTF8 -U grader --pwfile /tmp/word -A scram-sha-256 \
    && echo 'host all all all scram-sha-256' >> $PGDATA/pg_hba.conf \
    && echo 'CREATE DATABASE grader' | postgres --single postgres; exec postgres -h '*'
"""


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def build_stand_ins():
    certificates = Path(os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile)
    for name, recipe in (("trial-python", PYTHON), ("trial-postgres", POSTGRES)):
        with tempfile.TemporaryDirectory() as folder:
            write_tree(
                Path(folder), {"Dockerfile": recipe, "certificates": certificates.read_text()}
            )
            run("docker", "build", "--tag", name, folder)


def trial(compose, port):
    compose("build")
    compose("run", "--rm", "worker", "grader", "image", "--base", "mutation-grader-base")
    compose("up", "--detach", "--scale", "worker=2")
    eventually(lambda: re.search("Sign in as", compose("logs", "web")), 120)
    added = compose("exec", "-T", "web", "grader", "user", "add", "ta@example.edu", "--role", "ta")
    headers = {"Authorization": f"Bearer {added.split()[-1]}"}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120)
    assert len(client.get("/api/v1/overview").json()["workers"]) == 2
    compose("exec", "-T", "web", "test", "!", "-e", "/var/run/docker.sock")

    link = compose("exec", "-T", "web", "grader", "user", "link", "ta@example.edu").strip()
    assert link.startswith(PUBLIC_URL)
    welcomed = client.post(
        link.removeprefix(PUBLIC_URL),
        data={"password": secrets.token_hex(8)},
        headers={"X-Forwarded-For": "192.0.2.1, 198.51.100.7"},
    )
    assert "Secure" in welcomed.headers["Set-Cookie"]
    assert client.get("/api/v1/me").json()["access"][-1]["label"] == "from 198.51.100.7"

    sent = [submit(client, {"qr.py": QR.reference}, wait=0, ref_deps="true") for _ in range(24)]
    run("docker", "kill", compose("ps", "--quiet", "worker").split()[0])
    compose("restart", "database")
    eventually(lambda: client.get("/readyz").is_success)
    for response in sent:
        report = client.get(response.headers["Location"], params={"wait": 100}).json()["report"]
        assert (report["status"], report["runtime"]) == ("PASS", "docker"), report


if __name__ == "__main__":
    build_stand_ins()
    settings = {"GRADER_BASE": "trial-python", "POSTGRES_IMAGE": "trial-postgres"}
    settings |= {"POSTGRES_PASSWORD": secrets.token_hex(8), "GRADER_PORT": str(free_port())}
    settings |= {"GRADER_PUBLIC_URL": PUBLIC_URL}
    project = ("docker-compose", "--file", "compose.yml", "--project-name", "grader-trial")

    def compose(*arguments):
        return run(*project, *arguments, cwd=ROOT / "docker", env=os.environ | settings)

    try:
        trial(compose, settings["GRADER_PORT"])
    finally:
        compose("down", "--volumes")
    print("24 of 24 passed, through a killed worker and a restart of the database.")
