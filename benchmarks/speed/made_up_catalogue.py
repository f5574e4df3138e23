"""A product file of any size, with as varied a vocabulary as a real one."""

import csv
from itertools import accumulate
from pathlib import Path
from random import Random

#: Products have this many variants, in turn.
VARIANTS = (1, 1, 2, 4)
#: Words that only this many products have, in a catalogue of any size.
RARE, RARE_COUNT = "brass telescope", 12

_KINDS = ["shirt", "lamp", "mug", "boots", "kettle", "chair", "scarf", "notebook", "rug", "watch"]
_LOOKS = ["blue", "red", "green", "linen", "oak", "steel", "wool", "large", "plain", "classic"]
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_COLUMNS = "handle name brand categories description pictures size sku price stock grams"


def write(path: Path, products: int) -> None:
    random = Random(1)
    words = ["".join(random.choices(_SYLLABLES, k=random.randint(2, 4))) for _ in range(30_000)]
    by_zipfs_law = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(_COLUMNS.split())
        for n in range(products):
            kind, look = random.choice(_KINDS), random.choice(_LOOKS)
            is_rare = n % (products // RARE_COUNT) == 1
            own = [
                f"{RARE if is_rare else f'{look} {kind}'} {random.choice(words)}".title(),
                random.choice(words[:200]).title(),
                f"{kind.title()} > {look.title()} {kind}",
                " ".join(random.choices(words, cum_weights=by_zipfs_law, k=30)),
                f"https://pictures.example.com/{n}.jpg",
            ]
            count = VARIANTS[n % len(VARIANTS)]
            for size in ["S", "M", "L", "XL"][:count] if count > 1 else [""]:
                price = f"{random.randint(100, 20_000) / 100:.2f}"
                stock = 0 if n > 100 and random.random() < 0.1 else 10_000
                rows.writerow([f"item-{n}", *own, size, f"SKU-{n}{size}", price, stock, 300])
