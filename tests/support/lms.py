"""A small learning system on loopback, whose LTI is lti1p3platform's, and not our library's.

It is at `localhost`, so that a browser takes it and 127.0.0.1 for two sites. Like Canvas, it
refuses a score that is older than the one it has, or that is for someone who is no student.
"""

import functools
import html
import itertools
import json
import socket
import threading
from dataclasses import dataclass, field
from datetime import datetime
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

import uvicorn
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from lti1p3platform.exceptions import LineItemNotFoundException, LtiServiceException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from tests.support.processes import eventually

SPEC = "https://purl.imsglobal.org/spec"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = [f"{ROLE}#Learner"], [f"{ROLE}#Instructor"]
TA = [*INSTRUCTOR, f"{ROLE}/Instructor#TeachingAssistant"]
CLIENT_ID, DEPLOYMENT, REGISTRATION_TOKEN = "10000007", "3:abc", "once"

_numbers = itertools.count(1)


@functools.cache
def key_pair(name):
    key = rsa.generate_private_key(65537, 2048)
    how = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return key, key.public_key().public_bytes(*how).decode()


@dataclass
class LmsCourse:
    id: str
    title: str
    members: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    """The items that deep linking has made. Each has a column of the same key."""
    scores: dict = field(default_factory=dict)
    """For each column and user, every score that was taken, in order."""

    def add(self, name, roles=LEARNER, **more):
        user_id = f"u{next(_numbers)}"
        email = f"{name.split()[0].lower()}.{user_id}@example.edu"
        self.members[user_id] = {"user_id": user_id, "name": name, "email": email, "roles": roles}
        self.members[user_id].update(more)
        return self.members[user_id]

    def add_link(self, item):
        self.links[key := f"r{next(_numbers)}"] = item
        return key

    def grades(self, link):
        """In percent, by user."""
        last = {user: sent[-1] for (key, user), sent in list(self.scores.items()) if key == link}
        return {
            user: round(100 * s["scoreGiven"] / s["scoreMaximum"], 6) if "scoreGiven" in s else None
            for user, s in last.items()
        }


class Lms(LTI1P3PlatformConfAbstract):
    page_size = 3
    unwraps_columns = True
    """LTI has a list where the library gives an object."""

    def init_platform_config(self):
        self.courses, self.calls, self.registered = {}, [], None
        self.trouble = lambda request: None
        """It may give an answer in the place of any request's own."""
        self._port, self._registration = 0, _Registration()
        self.start()
        self.url = f"http://localhost:{self._port}"
        self._registration.set_iss(self.url).set_client_id(CLIENT_ID).set_deployment_id(DEPLOYMENT)
        self.use_key("first")

    def get_registration_by_params(self, **_):
        return self._registration

    def use_key(self, name):
        secret, public = key_pair(name)
        self._registration.set_platform_private_key(secret).set_platform_public_key(public)

    def start(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._port = listener.getsockname()[1]
        app = FastAPI(openapi_url=None)
        app.add_api_route("/{path:path}", self._serve, methods=["GET", "POST"])
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        eventually(lambda: self._server.started)

    def close(self):
        self._server.should_exit = True
        self._thread.join()

    @property
    def details(self):
        """What an operator types."""
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "keys")}
        return {"issuer": self.url, "client_id": CLIENT_ID, "deployments": [DEPLOYMENT], **urls}

    def add_tool(self, site, keys=None):
        launch = f"{site}/lti/launch"
        self._registration.set_oidc_login_url(f"{site}/lti/login").set_launch_url(launch)
        self._registration.set_deeplink_launch_url(launch)
        self._registration.set_tool_key_set_url(f"{site}/lti/keys").set_tool_key_set(keys)

    def add_course(self, title="Numerical methods"):
        course = LmsCourse(f"c{next(_numbers)}", title)
        return self.courses.setdefault(course.id, course)

    def login_url(self, course, member, link="navigation"):
        """`link` is a link's key, or `choose` for deep linking."""
        login = _Login(None, self)
        login.set_lti_message_hint(hint=f"{course.id} {link}")
        return login.initiate_login(member["user_id"])

    def framed(self, url):
        return f"{self.url}/frame?{urlencode({'url': url})}"

    def authorize(self, query):
        """The form that the browser is to post to the tool."""
        assert query["redirect_uri"] == self._registration.get_launch_url()
        course_id, key = query["lti_message_hint"].split()
        course, member = (
            self.courses[course_id],
            self.courses[course_id].members[query["login_hint"]],
        )
        at, launch = (
            f"{self.url}/courses/{course.id}",
            _Launch(SimpleNamespace(get_data=query), self),
        )
        launch.set_user_data(member["user_id"], member["roles"], member["name"], member["email"])
        launch.set_launch_context_claim(course.id, context_title=course.title)
        launch.set_nrps(f"{at}/members?limit={self.page_size}")
        item = course.links.get(key, {})
        launch.set_ags(f"{at}/columns", f"{at}/columns/{key}?type=1" if item else None)
        launch.set_custom_parameters_claim(item.get("custom", {}))
        if key == "choose":
            launch.set_dl(f"{at}/chosen", extra_data="opaque")
        else:
            launch.set_resource_link_claim(key, title=item.get("title"))
        return launch.lti_launch()

    async def _serve(self, request: Request, path: str):
        body = await request.body()
        is_json = "json" in request.headers.get("content-type", "")
        asked = SimpleNamespace(
            path=path,
            method=request.method,
            headers=request.headers,
            get_data=dict(request.query_params),
            form={} if is_json else dict(parse_qsl(body.decode())),
            json=json.loads(body) if is_json else None,
        )
        self.calls.append(asked)
        try:
            return self.trouble(asked) or self._answer(asked)
        except LtiServiceException as error:
            return Response(error.message, error.status_code)

    def _answer(self, asked):
        match asked.path.split("/"):
            case ["keys"]:
                return self.get_jwks()
            case ["token"]:
                return self.get_access_token(asked.form)
            case ["auth"]:
                sent = self.authorize(asked.get_data)
                fields = "".join(
                    f'<input name={n} value="{sent[n]}">' for n in ("state", "id_token")
                )
                form = f'<form method=post action="{sent["launch_url"]}">{fields}</form>'
                return _page(f"{form}<script>document.forms[0].submit()</script>")
            case ["frame"]:
                listen = "<script>onmessage = (m) => (document.title = m.data.subject)</script>"
                url = html.escape(asked.get_data["url"])
                return _page(f'{listen}<iframe width=350 height=500 src="{url}"></iframe>')
            case ["configuration"]:
                return self._configuration()
            case ["register"]:
                assert asked.headers["authorization"] == f"Bearer {REGISTRATION_TOKEN}"
                self.registered = asked.json
                self.add_tool(asked.json["jwks_uri"].removesuffix("/lti/keys"))
                tool = {f"{SPEC}/lti-tool-configuration": {"deployment_id": DEPLOYMENT}}
                return asked.json | tool | {"client_id": CLIENT_ID}
            case ["courses", course_id, *rest]:
                return self._answer_in(self.courses[course_id], asked, rest)
        return Response(status_code=404)

    def _answer_in(self, course, asked, rest):
        at = f"{self.url}/courses/{course.id}"
        match rest:
            case ["chosen"]:
                items = self.validate_deeplinking_resp(asked.form)
                sent = self.tool_validate_and_decode(asked.form["JWT"])
                assert sent[f"{SPEC}/lti-dl/claim/data"] == "opaque" and sent["aud"] == [self.url]
                return _page(f"Added {len([course.add_link(item) for item in items])}")
            case ["members"]:
                asked.get_data = {name: int(value) for name, value in asked.get_data.items()}
                page = _Roster(course, asked, self, f"{at}/members").handle_get_members().result
                following = page.pop("next", None)
                return JSONResponse(
                    page, 200, following and {"Link": generate_next_link(following)}
                )
            case ["columns"]:
                page = _Grades(course, asked, self, f"{at}/columns").handle_get_lineitems().result
                return page["content"] if self.unwraps_columns else page
            case ["columns", key]:
                return course.links[key] if key in course.links else Response(status_code=404)
            case ["columns", key, "scores"]:
                assert asked.get_data == {"type": "1"}
                assert asked.headers["content-type"] == "application/vnd.ims.lis.v1.score+json"
                done = _Grades(course, asked, self, f"{at}/columns").handle_update_score(key)
                return JSONResponse({"message": done.message}, done.code)

    def _configuration(self):
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/auth",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/register",
            f"{SPEC}/lti-platform-configuration": {"product_family_code": "loopback"},
        }


def _page(body):
    return HTMLResponse(f'<!doctype html><link rel=icon href="data:,">{body}')


class _Registration(Registration):
    """Its secret key is an object, since reading one from text takes longer than a launch."""

    def get_kid(self):
        return self.get_jwks()[0]["kid"]


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


class _Roster(NamesRoleProvisioningService):
    def __init__(self, course, *arguments):
        super().__init__(*arguments)
        self._course = course

    def get_context_by_id(self):
        return Context(self._course.id, self._course.id, self._course.title)

    def get_member_data_page(self, page=1, limit=None):
        everyone = [dict(member) for member in self._course.members.values()]
        content = everyone[(page - 1) * limit : page * limit]
        return {"content": content, "has_next": page * limit < len(everyone)}


class _Grades(AssignmentsGradesService):
    find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

    def __init__(self, course, *arguments):
        super().__init__(*arguments)
        self._course = course

    def find_lineitems(self):
        columns = [
            item.get("lineItem", {}) | {"id": f"{self.ags.lineitems_url}/{key}?type=1"}
            for key, item in self._course.links.items()
        ]
        return {"content": columns, "has_next": False}

    def update_score(self, line_item_id, score):
        course, user = self._course, score["userId"]
        if line_item_id not in course.links:
            raise LineItemNotFoundException("no such column")
        if course.members.get(user, {}).get("roles") != LEARNER:
            raise LtiServiceException("User not found in course or is not a student", 422)
        taken = course.scores.get((line_item_id, user), [])
        stamps = [datetime.fromisoformat(each["timestamp"]) for each in (*taken[-1:], score)]
        if stamps[-1] < stamps[0]:
            return UpdateScoreStatus.OLD_TIMESTAMP
        course.scores[line_item_id, user] = [*taken, score]
        return UpdateScoreStatus.SUCCESS
