"""`agentcore` beside other libraries."""

import json
from collections.abc import Iterator

from agentcore.jsontext import size
from agentcore.openapi.document import Document
from benchmarks.speed.processes import Unavailable, Worker, place, side_by_side
from benchmarks.speed.streamed_turn import TOOLS
from benchmarks.speed.table import Plan, Row

PEERS = ["openai-agents", "pydantic-ai"]
DOCUMENTS = ["medusa-store", "authentik"]


def streamed_turn(plan: Plan) -> Iterator[Row]:
    """CPU for one turn with 20 tools: a call, and then 100 chunks in a burst."""
    with place() as here, here.worker("model") as model:
        address = model.ask("start", TOOLS[0]["name"])
        with (
            plan.peers(**address) as there,
            there.worker("peers.agent_libraries") as peers,
            here.but(**address).worker("ours.agent") as ours,
        ):
            ours.ask("offer", [])
            peers.ask("offer")
            sides = [(ours, "turn"), *((peers, name) for name in PEERS)]
            us, *others = side_by_side(2 * plan.rounds, *sides)
        assert {each["tools"] for each in model.ask("heard")} == {len(TOOLS)}
    for name, them in zip(PEERS, others, strict=True):
        yield Row(f"Against {name}", "ms", us.cpu, them.cpu, ratio=0.5)


def conversion(plan: Plan) -> Iterator[Row]:
    """From a parsed OpenAPI document to every tool's description and schema, against FastMCP."""
    with (
        plan.peers() as there,
        there.worker("peers.converter") as peer,
        place() as here,
        here.worker("ours.agent") as ours,
    ):
        for name in DOCUMENTS:
            if not (source := next((plan.data / "openapi").glob(f"{name}.*"), None)):
                raise Unavailable(f"{plan.data}/openapi does not hold {name}. Give --data.")
            path = here.folder / f"{name}.json"
            path.write_text(json.dumps(Document.load(source, {}).root))
            for worker in (ours, peer):
                worker.ask("offer", [str(path)])
            us, them = side_by_side(plan.size(2, 1), (ours, str(path)), (peer, str(path)))
            yield Row(f"{name}: CPU", "ms", us.cpu, them.cpu, ratio=0.05)
            (our_tools, our_bytes), (tools, total) = (_listed(w, str(path)) for w in (ours, peer))
            assert our_tools >= tools
            yield Row(f"{name}: bytes of {tools:,} tools", "", our_bytes, total, ratio=1)


def _listed(worker: Worker, path: str) -> tuple[int, int]:
    tools = worker.ask("listed", path)
    return len(tools), sum(len(text.encode()) + size(schema) for text, schema in tools)
