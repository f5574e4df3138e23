"""A toolbox with a little state, and a model that answers each prompt from a table."""

import itertools

from agentcore import Result, Toolbox, from_function, hints
from agentcore.evaluation import Case, Setup, ToolboxSubject, evaluate
from tests.scripted_model import say

JARS = {"jam": 7, "honey": 8}


def pantry():
    basket, bought = [], []

    @hints(effect="read")
    def search(q: str) -> list[dict]:
        """Find jars."""
        return [{"id": id, "name": name} for name, id in JARS.items() if q in name]

    @hints(effect="read")
    def weather() -> str:
        """The forecast."""
        return "Rain"

    @hints(effect="reversible")
    def add(jar: int, count: int = 1) -> dict | Result:
        """Put a jar in the basket."""
        if jar not in JARS.values():
            return Result(ok=False, data="No such jar.")
        basket.extend([jar] * count)
        return {}

    @hints(effect="read")
    def show() -> dict:
        """The basket, and what was bought."""
        return {"basket": list(basket), "bought": list(bought)}

    def buy() -> dict:
        """Pay for the basket."""
        bought.extend(basket)
        basket.clear()
        return {}

    def reset(user):
        basket.clear()
        bought.clear()

    tools = [from_function(each) for each in (search, weather, add, show, buy)]
    return ToolboxSubject(Toolbox(tools, embeddings=False), reset)


def by_prompt(table):
    """A step that gives each prompt's replies in turn, and then says "Done."."""

    def reply(seen):
        turn = itertools.takewhile(lambda each: each["role"] != "user", reversed(seen.messages))
        # A read that was run ahead has an id of the loop's making.
        step = sum(each.get("tool_calls", [{"id": ""}])[0]["id"][:5] == "call_" for each in turn)
        replies = table[seen.user.partition("\n\n<context>")[0]]
        return replies[step] if step < len(replies) else say("Done.")

    return reply


def case(*calls, prompt="Go", order="listed", lookups=(), response="", **more):
    expected = [{"tool": tool, "arguments": arguments} for tool, arguments in calls]
    turn = {"prompt": prompt, "calls": expected, "order": order, "lookups": lookups}
    return Case.model_validate({"turns": [turn | {"response": response}], **more})


async def run(cases, *setups, repeat=1):
    setups = [each if isinstance(each, Setup) else Setup(each.model()) for each in setups]
    return [trial async for trial in evaluate(cases, pantry(), setups, repeat=repeat)]
