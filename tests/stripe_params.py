"""Reads a request as Stripe does, and holds it to the parameters that the SDK publishes."""

import re
import sys
from functools import cache
from types import SimpleNamespace, UnionType
from typing import Literal, Union, get_args, get_origin
from urllib.parse import parse_qsl

from stripe import RequestOptions
from typing_extensions import get_type_hints, is_typeddict


class Refusal(Exception):
    def __init__(self, message, status=400, type="invalid_request_error", **details):
        self.status = status
        self.body = {"error": {"type": type, "message": message, **details}}


def read(form, published):
    """Typed, nested parameters from `a[b][0]=1&...`."""
    tree = {}
    for name, value in parse_qsl(form, keep_blank_values=True):
        *parents, leaf = re.findall(r"[^\[\]]+", name)
        node = tree
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = value
    return _typed(tree, published, "")


def _typed(value, kind, name):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        # The SDK adds `str` to every list of choices, for those that it does not know yet.
        choices = any(get_origin(each) is Literal for each in arguments)
        for option in (each for each in arguments if not (choices and each is str)):
            try:
                return _typed(value, option, name)
            except Refusal as refusal:
                last = refusal
        raise last
    if isinstance(value, dict):
        if is_typeddict(kind):
            return _fields(value, kind, name)
        if origin is list:
            return [_typed(each, arguments[0], name) for each in value.values()]
        if origin is dict:
            return value
    elif (kind is str and value) or (origin is Literal and value in arguments):
        return value
    elif kind is int and value.isdigit():
        return int(value)
    elif kind is bool and value in ("true", "false"):
        return value == "true"
    raise Refusal(f"Invalid {name}: {value!r}", param=name)


def _fields(value, kind, name):
    hints = _hints(kind)
    for key in value.keys() - hints.keys():
        raise Refusal(f"Received unknown parameter: {key}", code="parameter_unknown", param=key)
    for key in kind.__required_keys__ - value.keys():
        raise Refusal(f"Missing required param: {key}.", code="parameter_missing", param=key)
    return {key: _typed(each, hints[key], f"{name}[{key}]") for key, each in value.items()}


@cache
def _hints(kind):
    """Its fields, less those that the SDK keeps for itself, such as `api_key`."""
    own = kind.__annotations__.keys() - RequestOptions.__annotations__.keys()
    fields = SimpleNamespace(__annotations__={key: kind.__annotations__[key] for key in own})
    return get_type_hints(fields, vars(sys.modules[kind.__module__]))
