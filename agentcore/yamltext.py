"""YAML read as version 1.2, in which `no`, `on`, `12:30` and `2024-01-01` are text."""

import json
import re
from typing import Any

import yaml

from agentcore.errors import SourceError

_SCALARS = (
    ("null", r"~|null|Null|NULL|", [*"~nN", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", list("tTfF")),
    ("int", r"[-+]?(?:0|[1-9][0-9]*)", list("-+0123456789")),
    (
        "float",
        r"[-+]?(?:[0-9]*\.[0-9]+|[0-9]+\.|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?",
        list("-+.0123456789"),
    ),
    ("merge", r"<<", ["<"]),
)
_Loader: Any = type(
    "Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {"yaml_implicit_resolvers": {}}
)
for _tag, _pattern, _first in _SCALARS:
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), _first
    )


def load(content: bytes, where: str) -> Any:
    """The JSON value of a JSON or YAML file. `where` names the file in an error."""
    try:
        try:
            return json.loads(content)
        except ValueError:
            # Through JSON, which makes text of keys and refuses an anchor that contains itself.
            return json.loads(json.dumps(yaml.load(content, _Loader), default=str))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise SourceError(f"{where} is neither JSON nor YAML: {problem}") from None
