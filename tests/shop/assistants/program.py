"""An assistant's side of OAuth, by hand, so that a test can get any step wrong."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.test import Client

RETURN = "https://assistant.example/back"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest())[:-1].decode()


def register(**metadata):
    usual = {"client_name": "Ask", "redirect_uris": [RETURN], "token_endpoint_auth_method": "none"}
    return Client().post("/oauth/register/", usual | metadata, "application/json")


def answer_in(link):
    return dict(parse_qsl(urlsplit(link).query))


class Program:
    def __init__(self, user, client_id=None, returns_to=RETURN):
        self.id, self.returns_to = client_id or register().json()["client_id"], returns_to
        self.browser = Client()
        self.browser.force_login(user)

    def link(self, **changed):
        query = {
            "client_id": self.id,
            "redirect_uri": self.returns_to,
            "response_type": "code",
            "state": "a b&c",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": "http://testserver/mcp",
        } | changed
        return "/oauth/authorize/?" + urlencode({k: v for k, v in query.items() if v is not None})

    def page(self, **changed):
        return self.browser.get(self.link(**changed))

    def answer(self, verdict="allow", write=True, **changed):
        form = {"verdict": verdict} | ({"write": "on"} if write else {})
        return self.browser.post(self.link(**changed), form)

    def code(self, **how):
        return answer_in(self.answer(**how)["Location"])["code"]

    def post(self, path="/oauth/token/", headers=None, **form):
        body = urlencode({"client_id": self.id} | form)
        return Client().post(path, body, "application/x-www-form-urlencoded", headers=headers)

    def redeem(self, code, **changed):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": self.returns_to}
        return self.post(grant_type="authorization_code", **form | changed)

    def connect(self, **how):
        reply = self.redeem(self.code(**how))
        assert reply.status_code == 200, reply.text
        return reply.json()

    def refresh(self, tokens, **more):
        return self.post(grant_type="refresh_token", refresh_token=tokens["refresh_token"], **more)


def as_mcp(tokens, path="/api/v1/account/", method="get", **meta):
    """A request such as `/mcp` makes inside the process."""
    headers = {"Authorization": f"Bearer {tokens['access_token']}"}
    return getattr(Client(), method)(path, headers=headers, **{"chat.mcp": True} | meta)


def works(tokens):
    return {200: True, 401: False}[as_mcp(tokens).status_code]
