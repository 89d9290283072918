"""Sign-on providers on loopback: a small one that misbehaves on demand, and a real one."""

import base64
import hashlib
import json
import os
import re
import secrets
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from uv import find_uv_bin

from tests.support.commands import environment_for
from tests.support.speeds import unavailable

CLIENT, SECRET = "grader", "the-secret-that-the-provider-and-we-share"
_LOCK = Path(__file__).with_name("oidc_provider.lock")
# Read before the tests are given folders of their own, which do not outlast a run.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mutation-grader-tests"


def settings_for(issuer):
    client = {"oidc_client_id": CLIENT, "oidc_client_secret": SECRET, "oidc_name": "Example ID"}
    return client | {"oidc_issuer": issuer, "oidc_domains": "example.edu"}


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


class SmallProvider:
    def __init__(self):
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                status, answer = provider._answer(self.path, self.headers, dict(parse_qsl(form)))
                body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.key, self.key_id, self._codes = new_key(), "first", {}
        self.behave()
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()

    def behave(self):
        self.asked, self.description, self.userinfo, self.instead = [], {}, {}, {}
        self.sign = lambda claims: jwt.encode(claims, self.key, "ES256", {"kid": self.key_id})

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def approve(self, url, **claims):
        """Where the browser is sent back to. A claim that is None is left out."""
        asked, code = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex()
        assert url.startswith(f"{self.url}/authorize?") and asked["code_challenge_method"] == "S256"
        usual = {"iss": self.url, "aud": CLIENT, "nonce": asked["nonce"], "email_verified": True}
        claims = usual | {"iat": int(time.time()), "exp": int(time.time()) + 300} | claims
        self._codes[code] = asked, {k: v for k, v in claims.items() if v is not None}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def _answer(self, path, headers, form):
        self.asked.append(name := path.rpartition("/")[2])
        if name in self.instead:
            return self.instead[name]()
        if name == "keys":
            key = jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
            return 200, {"keys": [key | {"kid": self.key_id}]}
        if name == "userinfo":
            return (200, self.userinfo) if headers["Authorization"] == "Bearer a" else (401, {})
        if name == "token":
            return self._token(headers, form)
        return 200, {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["ES256", "HS256", "none"],
        } | self.description

    def _token(self, headers, form):
        asked, claims = self._codes.pop(form["code"])
        if "token_endpoint_auth_methods_supported" in self.description:
            client = f"{form['client_id']}:{form['client_secret']}"
        else:
            client = base64.b64decode(headers["Authorization"].split()[1]).decode()
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        expected = f"{CLIENT}:{SECRET}", asked["code_challenge"], asked["redirect_uri"]
        if (client, challenge, form["redirect_uri"]) != expected:
            return 400, {"error": "invalid_grant"}
        return 200, {"access_token": "a", "token_type": "Bearer", "id_token": self.sign(claims)}


@contextmanager
def real_provider(*people):
    """The address of oidc-provider-mock, which needs an older Authlib than ours."""
    claims = [word for each in people for word in ("--user-claims", json.dumps(each))]
    with subprocess.Popen(
        [_installed(), "-m", "oidc_provider_mock", "--port=0", "--require-nonce=true", *claims],
        env=environment_for("oidc-provider-mock", {"NO_COLOR": 1}),
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            found = (re.search(r"running on (http://\S+)", line) for line in process.stderr)
            yield next(filter(None, found))[1]
        finally:
            process.kill()


def _installed():
    version = hashlib.sha256(_LOCK.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = _CACHE / f"oidc-provider-{version}"
    python = folder / "bin/python"
    if (folder / "whole").exists() and python.exists():
        return python
    for step in (
        ["venv", "--allow-existing", "--python", sys.executable, folder],
        ["pip", "sync", "--only-binary=:all:", "--python", python, _LOCK],
    ):
        done = subprocess.run([find_uv_bin(), "-q", *step], capture_output=True, text=True)
        if done.returncode:
            unavailable("oidc-provider-mock", done.stderr[-300:])
    (folder / "whole").touch()
    return python
