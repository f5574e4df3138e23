import asyncio
import enum
import threading
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, field_validator

from agentcore import InvalidCall, SourceError, from_function, from_object, hints
from examples import nearest_places


class Room(enum.Enum):
    SINGLE = "single"
    DOUBLE = "double"


@dataclass
class Guest:
    name: str
    born: date


class Card(BaseModel):
    number: str

    @field_validator("number")
    @classmethod
    def is_digits(cls, number):
        if not number.isdigit():
            raise ValueError("digits only")
        return number


def book(
    day: date,
    /,
    room: Room,
    guests: list[Guest],
    card: Card | None = None,
    *,
    nights: Annotated[int, Field(ge=1)] = 1,
    schema: Literal["a", "b"] = "a",
    tip: Decimal = Decimal(0),
) -> Guest:
    """Book a room.

    Breakfast is included.

    Args:
        day: The first night.
    """
    book.got = (day, room, guests, card, nights, schema, tip)
    return guests[0]


GIVEN = {"day": "2027-03-01", "room": "double", "guests": [{"name": "A", "born": "1990-01-02"}]}


def test_hints_and_docstring_make_the_schema():
    tool = from_function(book)
    assert (tool.description, tool.effect) == ("Book a room. Breakfast is included.", "confirm")
    assert tool.parameters["required"] == ["day", "room", "guests"]
    assert tool.parameters["properties"]["day"] == {
        "type": "string",
        "format": "date",
        "description": "The first night.",
    }
    assert tool.parameters["properties"]["room"]["enum"] == ["single", "double"]
    assert list(tool.returns["properties"]) == ["name", "born"]


async def test_arguments_arrive_as_real_types_and_the_result_leaves_as_json():
    result = await from_function(book).call(
        {**GIVEN, "card": {"number": "42"}, "nights": "2", "tip": "0.10"}
    )
    guest = Guest("A", date(1990, 1, 2))
    assert book.got == (
        date(2027, 3, 1),
        Room.DOUBLE,
        [guest],
        Card(number="42"),
        2,
        "a",
        Decimal("0.10"),
    )
    assert result.data == GIVEN["guests"][0]


@pytest.mark.parametrize(
    ("wrong", "path"),
    [({"nights": 0}, "nights"), ({"card": {"number": "x"}}, "card.number"), ({"pets": 1}, "pets")],
)
async def test_constraints_and_a_models_own_validators_are_faults(wrong, path):
    with pytest.raises(InvalidCall) as caught:
        await from_function(book).call({**GIVEN, **wrong})
    assert [fault.path for fault in caught.value.faults] == [path]


async def test_a_plain_function_does_not_block_the_loop():
    barrier = threading.Barrier(2, timeout=2)
    tool = from_function(lambda: barrier.wait(), name="meet")
    assert {result.data for result in await asyncio.gather(tool.call(), tool.call())} == {0, 1}


async def test_what_a_partial_has_bound_is_neither_shown_nor_replaceable():
    async def balance(account: str, user: str):
        return f"{user}/{account}"

    tool = from_function(partial(balance, user="ann"))
    assert list(tool.parameters["properties"]) == ["account"]
    assert (await tool.call({"account": "a"})).data == "ann/a"
    with pytest.raises(InvalidCall):
        await tool.call({"account": "a", "user": "bob"})


class Counter:
    value = 0

    @property
    def costly(self):
        raise AssertionError("A property ran.")

    def peek(self):
        return self.value

    async def add(self, step: int):
        self.value += step

    @hints(effect="hidden")
    def reset(self): ...

    def attach(self, lock: threading.Event): ...

    def _private(self): ...


async def test_an_objects_public_methods_are_a_group_of_tools():
    tools = from_object(Counter(), reads=["peek"])
    add, peek = tools
    await add.call({"step": 2})
    assert ((await peek.call()).data, peek.group, peek.effect, add.effect) == (
        2,
        "Counter",
        "read",
        "confirm",
    )
    assert [skipped.operation for skipped in tools.skipped] == ["attach", "reset"]
    with pytest.raises(SourceError, match="no JSON Schema"):
        from_function(Counter().attach)


def test_a_module_gives_its_own_functions_and_not_its_imports():
    assert [tool.name for tool in from_object(nearest_places)] == ["nearest_places"]
