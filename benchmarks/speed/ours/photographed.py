"""The demo shop, with a photograph in the place of each drawing."""

from itertools import cycle

import numpy as np
from PIL import Image

from benchmarks.speed.ours import people
from shop.core import database
from shop.demo import catalogue, storefront
from shop.sales.models import Category, Picture, Product
from shop.sales.pictures import sizes

SIDE, DIFFERENT = 2000, 4
#: How strong the finest detail is. With this, a copy 800 pixels wide has about 80 KB.
GRAIN = 5


def load() -> tuple[dict[str, str], str]:
    """Gives the pages' paths, and the Cookie header of a customer with three things to pay for."""
    database.prepare()
    catalogue.load()
    photographs = cycle([sizes.scale(_photograph(seed)) for seed in range(DIFFERENT)])
    for picture in Picture.objects.all():
        # Each has its own address, or the browser would fetch only a few.
        files = next(photographs)
        key = next(iter(files)).split("/")[2].partition("-")[0]
        own = {name.replace(key, f"{picture.pk:024x}"): data for name, data in files.items()}
        picture.file = picture.sized = sizes.store(own)[0]
        picture.save()
    storefront.load()
    category = Category.objects.get(slug="clothing")
    product = Product.objects.get(handle="canvas-chore-jacket")
    paths = {"Home": "/", "A category": category.get_absolute_url()}
    paths |= {"A product": product.get_absolute_url(), "The checkout": "/checkout/"}
    return paths, people.cookie(people.Customer([1, 2, 3]).user)


def _photograph(seed: int) -> Image.Image:
    """Noise at every scale, stronger as it is coarser, which compresses as a real scene does."""
    random = np.random.default_rng(seed)
    levels = np.full((SIDE, SIDE), 128, np.float32)
    for octave in range(1, 9):
        side = SIDE >> octave
        noise = Image.fromarray(random.normal(0, GRAIN * 1.1**octave, (side, side)).astype("f"))
        levels += np.asarray(noise.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    return Image.fromarray((levels[..., None] * random.uniform(0.7, 1, 3)).clip(0, 255).astype("B"))
