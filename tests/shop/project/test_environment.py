import os
from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured

from shop.project import environment as env

READERS = {
    "number": lambda name: env.number(name, 8000, most=65_535),
    "currency": lambda name: env.currency(name, "USD"),
    "language": lambda name: env.language(name, "en-us"),
    "time_zone": lambda name: env.time_zone(name, "UTC"),
    "site_url": lambda name: env.site_url(name, "http://127.0.0.1:8000"),
    "sender": lambda name: env.sender(name, "shop@localhost"),
    "secret": lambda name: env.secret(name, "sk_"),
    "folder": lambda name: env.folder(name, ""),
}


@pytest.fixture(autouse=True)
def own_environment():
    with mock.patch.dict(os.environ):
        yield


def read(kind, value):
    os.environ["THE_SETTING"] = value
    return (READERS.get(kind) or getattr(env, kind))("THE_SETTING")


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        ("number", " 81 ", 81),
        ("number", "", 8000),
        ("flag", "False", False),
        ("flag", "YES", True),
        ("text", "$HOME#1", "$HOME#1"),
        ("currency", "eur", "EUR"),
        ("language", "en_GB", "en-gb"),
        ("language", "zh-Hans", "zh-hans"),
        ("sender", "The Shop <shop@example.com>", "The Shop <shop@example.com>"),
        ("site_url", "HTTPS://Shop.Example.com:443/", "https://shop.example.com"),
        ("site_url", "http://[::1]:8000", "http://[::1]:8000"),
        ("networks", "127.0.0.1, 10.0.0.0/8", ["127.0.0.1/32", "10.0.0.0/8"]),
    ],
)
def test_a_value_is_read_as_people_type_it(kind, value, expected):
    assert read(kind, value) == expected


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("number", ["0", "-1", "80.5", "70000", "²", "9" * 5000]),
        ("flag", ["maybe"]),
        ("currency", ["$", "dollars"]),
        ("language", ["english", "xx", "en_US.UTF-8", "-"]),
        ("time_zone", ["Mars/Olympus", "../etc", "Europe"]),
        ("sender", ["shop", "a@example.com\nBcc: b@example.com"]),
        ("secret", ["pk_live_hunter2"]),
        ("folder", [__file__]),
        ("mapping", ["[]", "{'key': 'hunter2'}"]),
        ("limits", ['{"STEPS": "3"}', '{"STEPS": -1}', '{"STEPS": NaN}']),
        ("networks", ["*", "0.0.0.0/0", "127.0.0.1,::/0", "proxy"]),
        ("site_url", ["shop.example.com", "https://", "https://a.test/shop", "https://a.test:x"]),
        ("database", ["mysql://u:hunter2@h/db", "postgres://h", "postgres://u:hunter2/x@h/db"]),
        ("redis_url", ["localhost:6379", "redis://:hunter2@h/zero", "redis://:hunter2#@h"]),
        ("email", ["smtp.example.com", "smtp://", "smtp://u:hunter2@h:port"]),
    ],
)
def test_a_bad_value_is_refused_by_its_name_and_no_secret_is_shown(kind, values):
    for value in values:
        with pytest.raises(ImproperlyConfigured, match="THE_SETTING must") as refusal:
            read(kind, value)
        assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "port", "mode"),
    [("smtp+tls://h", 587, "TLS"), ("smtp+ssl://h", 465, "SSL"), ("smtps://h:465", 465, "SSL")],
)
def test_mail_gets_the_port_and_the_encryption_that_go_together(url, port, mode):
    config = read("email", url)
    assert config["EMAIL_PORT"] == port
    assert [each for each in ("TLS", "SSL") if config.get(f"EMAIL_USE_{each}")] == [mode]


def test_a_file_saved_on_windows_is_read_and_the_environment_outranks_it(tmp_path):
    lines = [
        "ONE = a#b",
        "# A remark",
        'export TWO="b c"  # why',
        "THREE=1",
        "THREE=$x",
        "SET=file",
    ]
    (file := tmp_path / ".env").write_text("\r\n".join(lines), "utf-8-sig")
    os.environ["SET"] = "environment"
    env.load(file)
    found = [os.environ[name] for name in ("ONE", "TWO", "THREE", "SET")]
    assert found == ["a#b", "b c", "$x", "environment"]


@pytest.mark.parametrize(
    ("content", "words"), [(b"A=1\n\nPORT: 80\n", "Line 3"), ("A=1".encode("utf-16"), "UTF-8")]
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(tmp_path, content, words):
    (file := tmp_path / ".env").write_bytes(content)
    with pytest.raises(ImproperlyConfigured, match=words):
        env.load(file)
