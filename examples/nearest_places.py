"""One function as an agent: the places nearest to a postcode, and nothing else."""

import asyncio
import math
import re
import sys
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from agentcore import Agent, AgentError, Model, Toolbox, converse, from_function

# Rough centres of some UK postcode areas. A real program would ask a geocoder.
AREAS = {
    "B": (52.48, -1.90), "BS": (51.45, -2.59), "CF": (51.48, -3.18), "EC": (51.52, -0.09),
    "EH": (55.95, -3.19), "G": (55.86, -4.25), "L": (53.41, -2.98), "LS": (53.80, -1.55),
    "M": (53.48, -2.24), "NE": (54.98, -1.61), "OX": (51.75, -1.26), "SW": (51.46, -0.17),
}  # fmt: skip
PLACES = {
    "Caernarfon Castle": (53.14, -4.28),
    "Edinburgh Castle": (55.95, -3.20),
    "Roman Baths": (51.38, -2.36),
    "Stonehenge": (51.18, -1.83),
    "Tower of London": (51.51, -0.08),
    "York Minster": (53.96, -1.08),
}
INSTRUCTIONS = "You find the places nearest to a UK postcode. Politely decline everything else."


@dataclass
class Place:
    name: str
    km: int


def nearest_places(postcode: str, count: Annotated[int, Field(ge=1, le=5)] = 3) -> list[Place]:
    """Find the places nearest to a postcode, nearest first.

    Args:
        postcode: A UK postcode, such as LS1 4AP.
        count: How many places to give.
    """
    area = re.split(r"\d", postcode.strip().upper())[0]
    if area not in AREAS:
        raise ValueError(f"Only these postcode areas are known: {', '.join(AREAS)}.")
    places = [Place(name, round(_km(AREAS[area], point))) for name, point in PLACES.items()]
    return sorted(places, key=lambda place: place.km)[:count]


def _km(a: tuple[float, float], b: tuple[float, float]) -> float:
    east = (a[1] - b[1]) * math.cos(math.radians((a[0] + b[0]) / 2))
    return 111.2 * math.hypot(a[0] - b[0], east)


if __name__ == "__main__":
    toolbox = Toolbox(from_function(nearest_places, effect="read"))
    try:
        asyncio.run(converse(Agent(Model.from_env(), toolbox, instructions=INSTRUCTIONS)))
    except AgentError as error:
        sys.exit(str(error))
