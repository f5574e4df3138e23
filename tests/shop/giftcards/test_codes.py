import logging
import re
from uuid import UUID

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from shop.accounts.shopper import Shopper
from shop.giftcards import codes, services
from shop.giftcards.models import Code, GiftCard, Move
from shop.jobs.models import Job
from shop.operations.logs import Plain
from tests.shop.giftcards.cards import issued
from tests.shop.trade import refused

ALIKE = {"0": "oO0", "1": "lIi1", "2": "zZ2", "5": "sS5", "8": "bB8", "V": "uUv"}


@seed(1)
@settings(max_examples=40, database=None)
@given(st.randoms(use_true_random=True), st.sampled_from(["", " ", "-", " – ", "\u00a0", "\n"]))
def test_case_spaces_and_look_alikes_do_not_count(random, gap):
    code = codes.new(codes.new_ending())
    typed = "".join(random.choice(ALIKE.get(each, each + each.lower())) for each in code)
    assert codes.could_be(typed := typed.replace("-", gap))
    assert codes.digest(typed) == codes.digest(code)
    plain = code.lower().replace("-", gap)
    assert re.sub(codes.IN_TEXT, r"\1", f"use ({plain}).") == f"use ({plain[-4:]})."


@pytest.mark.parametrize(
    "text",
    [
        "need some blue wool hats",
        "9400 2111 3333 4444 5555",
        "2024 2025 2026 2027 2028 were good",
        str(UUID("2abc3def-4abc-5def-6abc-7def8abc9def")),
        "DE89 3704 0044 0532 0130 00",
    ],
)
def test_other_text_is_not_taken_for_a_code(text):
    assert not re.search(codes.IN_TEXT, text)


def test_each_place_in_a_code_is_drawn_from_all_its_characters():
    made = [codes.tidy(codes.new(codes.new_ending())) for _ in range(1500)]
    assert [len(set(place)) for place in zip(*made, strict=True)] == [8, 29, 29, 29] * 5


def test_once_emailed_a_code_is_stored_nowhere_and_outlives_the_secret_key(
    later, mailoutbox, settings
):
    card = issued(name="<b>Kim</b>", message="Enjoy <i>it</i>")
    later()
    (email,) = mailoutbox
    assert card.code in email.body and "$30.00" in email.body
    assert "Enjoy &lt;i&gt;it" in email.alternatives[0].content
    stored = str([list(each.objects.values()) for each in (GiftCard, Code, Move, Job)])
    assert card.code[:9] not in stored and codes.tidy(card.code)[:8] not in stored
    settings.SECRET_KEY = "another-key-altogether"
    assert services.find(Shopper(), card.code).card == card


def test_guessing_is_stopped_even_for_the_right_code():
    card, guesser = issued(), Shopper(client="192.0.2.1")
    for _ in range(services.WRONG_CODES.times):
        with refused("not_found"):
            services.find(guesser, codes.new(card.ending))
    with refused("throttled"):
        services.find(guesser, card.code)
    assert services.find(Shopper(client="192.0.2.2"), card.code)


def test_a_log_line_never_has_a_code():
    code = codes.new(codes.new_ending())
    line = Plain().format(logging.makeLogRecord({"msg": f"Failed on {code!r}"}))
    assert line.endswith("Failed on '[hidden]'")
