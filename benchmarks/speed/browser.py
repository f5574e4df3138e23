"""Django's test client, as both shops are driven by it."""

from typing import Any

from django.test import Client


class Browser:
    """Signed in by session if given a user. Any answer but a success raises."""

    def __init__(self, user: Any = None) -> None:
        self._client = Client(SERVER_NAME="localhost")
        if user:
            self._client.force_login(user)

    def page(self, path: str) -> str:
        return str(_checked(self._client.get(path)).content.decode())

    def follow(self, path: str) -> None:
        _checked(self._client.get(path, follow=True))

    def get(self, path: str) -> Any:
        return _checked(self._client.get(path)).json()

    def post(self, path: str, **body: object) -> Any:
        return _checked(self._client.post(path, body, content_type="application/json")).json()

    def patch(self, path: str, **body: object) -> Any:
        return _checked(self._client.patch(path, body, content_type="application/json")).json()


def _checked(response: Any) -> Any:
    if response.status_code >= 300:
        path = response.request["PATH_INFO"]
        raise RuntimeError(f"{path} answered {response.status_code}: {response.content[:500]!r}")
    return response
