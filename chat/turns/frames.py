"""The frames that a client may send. docs/reference/websocket.md describes them."""

import uuid
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class _Frame(BaseModel):
    model_config = ConfigDict(frozen=True)


class Message(_Frame):
    type: Literal["message"]
    text: str
    photos: Annotated[list[uuid.UUID], Field(max_length=4)] = []
    ref: Name = ""
    """The client's name for it, which its `said` frame repeats."""
    page: Annotated[str, Field(max_length=500)] = ""
    rows: Annotated[dict[Name, Name], Field(max_length=20)] = {}
    """For guided mode: the id of what the page shows, by the name of the tool that lists such."""

    @property
    def words(self) -> str:
        """What the model is told. Providers refuse an empty text."""
        return self.text or "(A photo, with no words.)"

    @property
    def pictures(self) -> list[str]:
        return [str(photo) for photo in dict.fromkeys(self.photos)]


class Call(_Frame):
    """Run a tool, or open its form. `fields` are a form's own names and values, in its order."""

    type: Literal["call", "form"]
    tool: Name
    arguments: dict[str, Any] | None = None
    layout: Annotated[str, Field(pattern=r"^[a-z0-9_]{0,60}$")] = ""
    fields: list[tuple[Name, str]] | None = None


class Verdict(_Frame):
    type: Literal["approve", "reject", "edit"]
    id: Name
    also: Annotated[list[Name], Field(max_length=100)] = []
    """Further approvals that get the same verdict. Each is named, so that none is unseen."""

    @property
    def ids(self) -> list[str]:
        return [self.id] if self.type == "edit" else list(dict.fromkeys([self.id, *self.also]))


class Signal(_Frame):
    type: Literal["cancel", "ping", "take_back"]


class Auth(_Frame):
    type: Literal["auth"]
    token: Annotated[str, Field(pattern=r"^[!-~]+$", repr=False)]


class Listing(_Frame):
    type: Literal["list"]
    offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0


class Delete(_Frame):
    type: Literal["delete"]
    id: Name


class Rate(_Frame):
    type: Literal["rate"]
    turn: uuid.UUID
    helpful: bool | None


class Contact(_Frame):
    type: Literal["contact"]
    email: Annotated[str, Field(max_length=254)]


class Seen(_Frame):
    type: Literal["seen"]
    seq: Annotated[int, Field(ge=0, lt=2**63)]


Housekeeping = Listing | Delete | Rate | Contact | Seen
Incoming = Message | Call | Verdict | Signal | Auth | Housekeeping
