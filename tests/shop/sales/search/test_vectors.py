"""Making and keeping the vectors, with a model that knows only which words are one thing."""

from io import StringIO
from zlib import crc32

import numpy as np
import pytest
from django.core.management import call_command

from shop.jobs.models import Job
from shop.operations import sweeper
from shop.sales import index, services
from shop.sales.models import Embedding, Product, SearchEntry
from shop.sales.search import vectors
from tests.shop import factories as make
from tests.shop.sales.shelf import names, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

SAME = {"boiler": "kettle", "light": "lamp"}


class FirstWord:
    def __init__(self, name):
        self.size, self.texts, self.meanwhile = int(name), [], lambda: None

    def embed(self, texts):
        self.texts += texts
        self.meanwhile()
        seeds = [crc32(SAME.get(x, x).encode()) for x in (t.lower().split()[0] for t in texts)]
        made = np.array([np.random.default_rng(seed).normal(size=self.size) for seed in seeds])
        return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)


def missing(name):
    return None


@pytest.fixture(autouse=True)
def model(settings):
    settings.SHOP_SEARCH_MODEL = "384"
    settings.SHOP_SEARCH_MODEL_LOADER = f"{__name__}.FirstWord"
    settings.SHOP_SEARCH_MODEL_FETCHER = "builtins.bool"
    vectors.fetch()
    return vectors.model()


def test_a_write_embeds_nothing_and_words_find_the_product_meanwhile(model, later):
    product("Kettle")
    product("Lamp")
    assert (model.texts, Job.objects.count()) == ([], 1)
    assert (names("kettle"), names("boiler")) == (["Kettle"], [])

    later()
    assert (names("boiler"), Job.objects.count()) == (["Kettle"], 0)


def test_only_a_change_of_words_makes_a_new_vector(later):
    thing = product("Kettle")
    later()
    services.change_variant(thing.variants.get().pk, {"regular_price": 5})
    assert (Job.objects.count(), names("boiler")) == (0, ["Kettle"])

    services.change_product(thing.pk, {"name": "Lamp"})
    assert names("boiler") == []
    later()
    assert (names("boiler"), names("light")) == ([], ["Lamp"])


def test_a_product_that_changes_while_it_is_embedded_is_embedded_again(model):
    thing, gone = product("Kettle"), product("Mug")

    def change():
        services.change_product(thing.pk, {"name": "Lamp"})
        Product.objects.filter(pk=gone.pk).delete()

    model.meanwhile = change
    vectors.make_some()
    assert not Embedding.objects.exists()


def test_what_leaves_the_shop_is_no_longer_found_by_its_meaning(later):
    drafted, deleted, kept = (product(f"Kettle {each}") for each in "ABC")
    later()
    assert len(names("boiler")) == 3

    services.change_product(drafted.pk, {"status": "draft"})
    Product.objects.filter(pk=deleted.pk).delete()
    assert (names("boiler"), vectors.similar(kept.pk, 5)) == (["Kettle C"], [])


def test_the_nearest_are_found_among_many_as_more_arrive(model, later):
    [kettle] = model.embed(["kettle"])
    for number in range(2):
        for other in range(15):
            product(f"Thing{number}x{other}")
        product("Kettle")
        later()
        wanted = Product.objects.filter(name="Kettle").values_list("pk", flat=True)
        assert set(vectors.around(kettle, number + 1)) == set(wanted)


def test_another_model_replaces_the_vectors_and_never_meets_the_old_ones(settings, later):
    product("Kettle")
    later()
    assert names("boiler") == ["Kettle"]

    settings.SHOP_SEARCH_MODEL = "100"
    assert (names("boiler"), names("kettle")) == ([], ["Kettle"])
    sweeper.tidy()
    later()
    assert (names("boiler"), Embedding.objects.get().model) == (["Kettle"], "100")


def test_without_the_model_words_rank_and_no_job_fails(settings, later):
    settings.SHOP_SEARCH_MODEL_LOADER = f"{__name__}.missing"
    product("Kettle")
    later()
    call_command("index_products", stdout=(said := StringIO()))
    assert (names("kettle"), Job.objects.count()) == (["Kettle"], 0)
    assert "words alone" in said.getvalue()


def test_the_command_catches_up_with_direct_writes_and_waits_for_the_vectors(monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 2)
    for _ in range(5):
        product("Mug")
    Product.objects.update(name="Kettle")

    call_command("index_products", stdout=(said := StringIO()))

    assert names("boiler") == ["Kettle"] * 5
    assert "5 products are found by their meaning" in said.getvalue()


def test_products_without_an_entry_get_one():
    product("Kettle")
    SearchEntry.everything.all().delete()
    assert names("kettle") == []
    index.refresh_missing()
    assert names("kettle") == ["Kettle"]


def test_the_admin_shows_the_progress_while_there_is_any(monkeypatch, client, later):
    client.force_login(make.customer(is_staff=True, is_superuser=True))
    monkeypatch.setattr(vectors, "BATCH", 1)
    for name in ("Kettle", "Lamp", "Mug"):
        product(name)
    vectors.make_some()

    assert "the meaning of 1 of 3 products" in client.get("/admin/sales/product/").text
    later()
    assert "the meaning of" not in client.get("/admin/sales/product/").text
