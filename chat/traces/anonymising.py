"""Takes a person's details out of text and arguments. It knows no site, and goes by field names."""

import re
from collections.abc import Iterator
from typing import Any

from agentcore import HIDDEN

ANY_TEXT = {"$contains": ""}
_PLACEHOLDER = re.compile(r"\[[a-z0-9 ]+\]|…|someone@example\.com")
_PERSONAL = re.compile(
    r"e?mail|phone|mobile|(first|last|full|given|family|user)_?name|recipient|author|customer$"
    r"|company|street|address|^line_?\d$|city|town|post(al)?_?code|zip|tracking|iban|birth"
    r"|(vat|tax)_?(number|id)",
    re.I,
)
# These make an object a person's, and so its plain `name` a person's too.
_OF_A_PERSON = re.compile(r"e?mail|phone|street|^line_?1$|city|post(al)?_?code|zip", re.I)
_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|close"
_BY_LOOK = {
    "someone@example.com": re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "[street]": re.compile(rf"\b\d{{1,5}}\w? (?:[^\W\d]+ ){{1,3}}(?:{_STREETS})\b", re.I),
    "[number]": re.compile(r"(?<![\w.-])(?!\d{4}-\d\d-\d\d)\+?\(?\d(?:[ ()-]{0,2}\d){6,}(?!\w)"),
}


class Anonymiser:
    """Learns the details from the account, and from the arguments and results in `seen`."""

    def __init__(self, user: Any, seen: Any) -> None:
        account = ("name", "first_name", "last_name", "username", "email", "phone")
        self._known: dict[str, str] = {}
        for name, value in _details([seen, {name: getattr(user, name, "") for name in account}]):
            label = "name" if "name" in name else re.sub(r"[\W_]+", " ", name.lower())
            for part in (value, *value.split()) if label == "name" else (value,):
                if len(part) > 2 and "@" not in part:
                    self._known.setdefault(part.lower(), f"[{label}]")
        longest_first = sorted(self._known, key=len, reverse=True)
        either = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._any_known = re.compile(rf"(?<![\w@])(?:{either})(?![\w@])", re.I)

    def text(self, text: str) -> str:
        text = _BY_LOOK["someone@example.com"].sub("someone@example.com", text)
        text = self._any_known.sub(lambda found: self._known.get(found[0].lower(), HIDDEN), text)
        for placeholder, look in _BY_LOOK.items():
            text = look.sub(placeholder, text)
        return text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.value(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.value(each) for each in value]
        return self.text(value) if isinstance(value, str) else value

    def pattern(self, value: Any) -> Any:
        """Arguments to expect, in which any text will do for what was taken out."""
        if isinstance(value, dict):
            return {k: self.pattern(each) for k, each in value.items() if k[:1] not in "$…"}
        if isinstance(value, list):
            return [self.pattern(each) for each in value]
        if isinstance(value, str) and _PLACEHOLDER.search(self.text(value)):
            return dict(ANY_TEXT)
        return value


def _details(value: Any, name: str = "", is_personal: bool = False) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        is_person = any(_OF_A_PERSON.search(key) for key in value)
        for key, each in value.items():
            yield from _details(
                each, key, bool(_PERSONAL.search(key)) or (is_person and key == "name")
            )
    elif isinstance(value, list):
        for each in value:
            yield from _details(each, name, is_personal)
    elif is_personal and isinstance(value, str):
        # An address may come as one line, of which the person typed only a part.
        yield from ((name, part.strip()) for part in (value, *re.split(r"[,\n]", value)))
