import json
import logging
import sys

import pytest

from shop.operations import logs


def formatted(formatter, message, **extra):
    try:
        raise ValueError(message)
    except ValueError:
        fields = {"msg": message, "exc_info": sys.exc_info(), "name": "shop", **extra}
        return formatter().format(logging.makeLogRecord(fields))


@pytest.mark.parametrize("formatter", [logs.Plain, logs.Json])
@pytest.mark.parametrize(
    "message",
    [
        "Cannot reach redis://:hunter2@127.0.0.1/0",
        "No page at https://shop.example.com/orders/link/hunter2/",
        "Header 'Bearer hunter2'",
        "Incorrect API key: sk-hunter2-of-the-model",
        "Refused the password hunter2/of-the-mail",
    ],
)
def test_a_secret_is_hidden_in_a_message_and_its_traceback(formatter, message, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hunter2-of-the-model")
    monkeypatch.setenv("EMAIL_URL", "smtp://me:hunter2%2Fof-the-mail@127.0.0.1")
    line = formatted(formatter, message)
    assert "hunter2" not in line and line.count(logs.HIDDEN) == 2


def test_djangos_own_messages_name_the_route_and_not_the_path(rf):
    request = rf.get("/products/hunter2/")
    line = json.loads(formatted(logs.Json, f"Forbidden: {request.path}", request=request))
    assert line["message"] == "Forbidden: /products/<str:handle>/"
