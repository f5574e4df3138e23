import pytest
from django.core.management import call_command
from django.db import connection, models, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.accounts.models import User
from shop.core import finding, trigrams
from shop.deposits.models import Entry
from shop.orders.models import Order
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

# Each of these means something to FTS5 or to LIKE.
TEXT = st.lists(st.sampled_from([*"abAB1 \"'%_\\*:^-(", "OR", "NEAR"]), max_size=7).map("".join)


def found(text):
    rows = User.objects.filter(finding.having(text.split(), User)).order_by("pk")
    return list(rows.values_list("name", flat=True))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(names=st.lists(TEXT, min_size=1, max_size=5), data=st.data(), few=st.sampled_from([1, 1000]))
def test_it_finds_what_a_plain_loop_finds(monkeypatch, names, data, few):
    monkeypatch.setattr(finding, "_FEW", few)
    text = data.draw(TEXT | st.sampled_from(names).map(lambda name: name[1:].swapcase()))
    with transaction.atomic():
        users = [User.objects.create(email=f"{n}@x.example", name=x) for n, x in enumerate(names)]
        assert found(text) == [
            user.name
            for user in users
            if all(word in f"{user.name} {user.email}".lower() for word in text.lower().split())
        ]
        transaction.set_rollback(True)


def test_every_kind_of_write_is_followed():
    user = User.objects.create(email="a@x.example", name="Ada Lovelace")
    User.objects.bulk_create([User(email="g@x.example", name="Grace Hopper")])
    assert found("LACE ada") == ["Ada Lovelace"]
    assert found("hopp g@x") == ["Grace Hopper"]

    User.objects.filter(pk=user.pk).update(name="Ada King")
    assert (found("lace"), found("king")) == ([], ["Ada King"])
    user.delete()
    assert found("ada") == []


def test_a_nul_finds_nothing_and_breaks_nothing():
    User.objects.create(email="a@x.example", name="Ada")
    assert found("ad\0a") == found("\0") == []


def test_a_phrase_is_kept_whole():
    User.objects.create(email="a@x.example", name="Order 412")
    assert not User.objects.filter(finding.having(["Order 12"], User)).exists()
    assert User.objects.filter(finding.having(["der 41"], User)).exists()


def test_a_row_is_found_by_its_own_text_or_that_of_a_row_that_it_leads_to():
    buyer, other = make.customer(name="Grace Hopper"), make.customer(name="Ada Lovelace")
    order = make.order(other, {make.variant(): 1})

    def owners(*words):
        rows = Entry.objects.filter(finding.having(words, Entry, "deposit__user", "pk"))
        return set(rows.values_list("deposit", flat=True))

    assert owners("hopper") == {buyer.pk}
    assert owners(str(order)) == {other.pk}


def test_the_search_reads_the_index_and_not_the_table():
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
    plan = finding._ids(Order, ["smith"]).order_by().explain()
    assert finding.index_name(Order) in plan and "SCAN orders_order\n" not in f"{plan}\n"


@pytest.mark.django_db(transaction=True)
def test_the_index_outlasts_a_migration_that_copies_the_table():
    User.objects.create(email="a@x.example", name="Ada Lovelace")
    extra = models.CharField(max_length=5, default="")
    extra.set_attributes_from_name("extra")
    extra.model = User

    trigrams.drop("default", plan=["a migration"])
    with connection.schema_editor() as editor:
        editor.add_field(User, extra)
        editor.remove_field(User, extra)
    call_command("migrate", verbosity=0)

    User.objects.create(email="b@x.example", name="Ralph Lovelace")
    assert found("lovelace") == ["Ada Lovelace", "Ralph Lovelace"]
