"""The real `grader serve`, in a process of its own."""

import os
import re
import subprocess

import httpx

from tests.support import BIN, as_bytes, run_command


class Server:
    def __init__(self, data_dir, **settings):
        self.settings = {"GRADER_DATA_DIR": str(data_dir)} | {
            k: str(v) for k, v in settings.items()
        }
        self.data_dir = data_dir
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [BIN / "grader", "serve", "--port", "0"],
            env=os.environ | self.settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.link = re.search(r"http://\S+", self.process.stdout.readline())[0]
        httpx.get(f"{self.url}/healthz", timeout=60).raise_for_status()

    def stop(self, kill=False):
        with self.process:
            self.process.kill() if kill else self.process.terminate()

    def command(self, *arguments):
        return run_command("grader", *arguments, **self.settings)

    def add_user(self, email, role="student"):
        return self.command("user", "add", email, "--role", role).stdout.splitlines()[-1]

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120)


def submit(client, files, module="M03.3", wait=100, headers=None, **form):
    return client.post(
        f"/api/v1/modules/{module}/submissions",
        params={"wait": wait},
        files=[("files", (name, as_bytes(content))) for name, content in files.items()],
        data=form,
        headers=headers,
    )
