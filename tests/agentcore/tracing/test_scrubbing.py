import base64
import hashlib
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore import Result, Span
from agentcore.jsontext import dumps, size
from agentcore.tracing.scrubbing import Scrubber

scrubber = Scrubber(["a-known!secret-of-some-length", "demo"])


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("See [it](/orders/link/abc123/).", "abc123"),
        ("https://shop.test/sandbox/0b9f3c1e-7d2a-4c55-9e10-2f6a8b7c4d11/", "0b9f3c1e"),
        ("https://pay.test/c/pay/cs_test_a1B2c3D4e5F6g7H8i9J0#fidkdWxO", "fidkdWxO"),
        ("https://pay.test/c/pay/cs_test_a1B2c3D4e5F6g7H8i9J0", "a1B2"),
        ("https://pay.test/3ds?intent=pi_1&s=xyz", "xyz"),
        ("http://ann:hunter2@host.test/", "hunter2"),
        ("Authorization: Bearer abcdefabcdefabcdef", "abcdef"),
        ("My password is hunter2, thanks", "hunter2"),
        ('{"api_key": "hunter2", "cut', "hunter2"),
        ("sessionid=k3j4h5g6; path=/", "k3j4"),
        ("use sk-abcdefghijklmnopqrstuvwx", "abcdefgh"),
        ("card 4242 4242 4242 4242 please", "4242"),
        ("it is a-known!secret-of-some-length.", "known"),
        ("cut short: a-known!secret-of-so…", "known"),
    ],
)
def test_a_secret_in_text_is_hidden(text, secret):
    assert secret not in scrubber.text(text)


@pytest.mark.parametrize(
    "text",
    [
        "Ship order 1042 with tracking number 1Z999AA10123456784 or 9400111899223197428490.",
        "The demo has /products/green-camp-collar-shirt-2027-edition/ at 48.00.",
        "The nearest names: findPetsByStatusAndCategory, staff_orders_ship_preview.",
        "Basic T-shirts, a gift token and a secret garden.",
        "日本語のシャツをください。",
    ],
)
def test_ordinary_text_is_kept(text):
    assert scrubber.text(text) == text


@given(st.integers(), st.sampled_from(["/orders/link/{}/", "https://a.test/x/{}", "go to /o/{}."]))
def test_a_random_key_in_a_link_is_hidden(seed, link):
    key = base64.urlsafe_b64encode(hashlib.sha256(str(seed).encode()).digest()[:24]).decode()
    assert key[:12] not in scrubber.text(link.format(key))


def test_a_field_is_hidden_by_its_name_at_any_depth():
    data = {"rows": [{"pay_url": "/p/1", "accessToken": 7, "cookies": {"a": "b"}, "tokens": 3}]}
    hidden = dict.fromkeys(["pay_url", "accessToken", "cookies"], "[hidden]")
    assert scrubber.value(data) == {"rows": [{**hidden, "tokens": 3}]}


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=400),
    lambda inner: st.lists(inner, max_size=30) | st.dictionaries(st.text(), inner, max_size=30),
)


@given(JSON, st.booleans())
def test_any_content_becomes_bounded_json(data, ok):
    span = Span("call", "x", 0, content={"arguments": {"a": data}, "result": Result(ok, data)})
    content = scrubber.span(span, 200).content
    assert size(content) < 600
    assert "Result(" not in dumps(content)


@pytest.mark.parametrize("unit", ["a", "4 ", "http://", "/", "token=", "aB3"])
def test_time_is_linear_in_the_text(unit):
    began = time.process_time()
    scrubber.text(unit * 50_000)
    assert time.process_time() - began < 2
