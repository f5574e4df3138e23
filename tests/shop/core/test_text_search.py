import pytest
from django.apps import apps
from django.core.management import call_command
from django.core.management.sql import emit_pre_migrate_signal
from django.db import connection, models, transaction
from django.db.migrations import Migration
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.accounts.models import User
from shop.core import database, text_search, trigrams
from shop.deposits.models import Entry
from shop.jobs import services as jobs
from shop.orders.models import Order
from shop.payments.models import Payment
from shop.privacy import erasure
from shop.reviews.models import Review
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

# Each of these means something to FTS5 or to LIKE.
TEXT = st.lists(st.sampled_from([*"abAB1 \"'%_\\*:^-(", "OR", "NEAR"]), max_size=7).map("".join)


def begin_migrating():
    emit_pre_migrate_signal(
        0, False, "default", plan=[(Migration("new", "core"), False)], apps=apps
    )


def found(text):
    rows = User.objects.filter(text_search.having(text.split(), User)).order_by("pk")
    return list(rows.values_list("name", flat=True))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(names=st.lists(TEXT, min_size=1, max_size=5), data=st.data(), few=st.sampled_from([1, 1000]))
def test_it_finds_what_a_plain_loop_finds(monkeypatch, names, data, few):
    monkeypatch.setattr(text_search, "_FEW", few)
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
    assert not User.objects.filter(text_search.having(["Order 12"], User)).exists()
    assert User.objects.filter(text_search.having(["der 41"], User)).exists()


def test_a_row_is_found_by_its_own_text_or_that_of_a_row_that_it_leads_to():
    buyer, other = make.customer(name="Grace Hopper"), make.customer(name="Ada Lovelace")
    order = make.order(other, {make.variant(): 1})

    def owners(*words):
        rows = Entry.objects.filter(text_search.having(words, Entry, "deposit__user", "pk"))
        return set(rows.values_list("deposit", flat=True))

    assert owners("hopper") == {buyer.pk}
    assert owners(str(order)) == owners("lovelace", "order") == {other.pk}
    assert owners("hopper", "order") == set()


def test_the_search_reads_the_index_and_not_the_table():
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
    plan = text_search._ids(Order, ["smith"]).order_by().explain()
    assert text_search.index_name(Order) in plan and "SCAN orders_order\n" not in f"{plan}\n"


@pytest.mark.django_db(transaction=True)
def test_the_index_outlasts_a_migration_that_copies_the_table():
    User.objects.create(email="a@x.example", name="Ada Lovelace")
    extra = models.CharField(max_length=5, default="")
    extra.set_attributes_from_name("extra")
    extra.model = User

    begin_migrating()
    with connection.schema_editor() as editor:
        editor.add_field(User, extra)
        editor.remove_field(User, extra)
    call_command("migrate", verbosity=0)

    User.objects.create(email="b@x.example", name="Ralph Lovelace")
    assert found("lovelace") == ["Ada Lovelace", "Ralph Lovelace"]


def test_a_short_word_is_found_in_any_case_and_script():
    User.objects.create(email="a@x.example", name="Ли Иванов")
    assert found("ли иванов") == found("ЛИ") == ["Ли Иванов"]


def test_a_command_rebuilds_what_a_failed_migration_dropped():
    User.objects.create(email="a@x.example", name="Ada Lovelace")
    begin_migrating()
    database.prepare()
    assert found("lovelace") == ["Ada Lovelace"]


def test_with_nothing_to_build_no_table_is_locked():
    with CaptureQueriesContext(connection) as queries:
        trigrams.build("default")
    assert [each["sql"].split()[0] for each in queries] == ["SELECT"]


def listed(client, model, text):
    return client.get(f"/admin/{model}/", {"q": text}).context["cl"].result_count


def test_the_admin_takes_a_quoted_phrase_and_a_whole_reference(client):
    first, second = (make.order(make.customer(), {make.variant(): 1}) for _ in range(2))
    reference = f"pi_9c{first.pk:03}e7ab"
    Payment.objects.filter(subject=second.pk).update(reference=reference)
    client.force_login(make.owner())
    assert listed(client, "payments/payment", f'"{first}"') == 1
    assert listed(client, "payments/payment", reference) == 1
    assert listed(client, "payments/payment", reference[3:-1]) == 0


def test_an_erased_name_finds_its_invoices_and_is_in_no_other_index(client):
    user = make.customer("50.00", name="Zyxwv Qjkqz")
    user.addresses.update(name=user.name)
    make.deliver(make.order(user, {make.variant("50.00"): 1}))
    erasure.erase(user)
    jobs.sweep()

    client.force_login(make.owner())
    assert listed(client, "orders/document", "qjkqz") == 1
    assert listed(client, "orders/order", "qjkqz") == 0
    for model in (User, Order) if connection.vendor == "sqlite" else ():
        blocks = connection.cursor().execute(
            f"SELECT block FROM {text_search.index_name(model)}_data"
        )
        assert b"zyx" not in b"".join(block for (block,) in blocks.fetchall())


def test_a_review_is_found_by_its_text_its_customer_or_its_product(client):
    for name, email, text in [("Teapot", "ada@x.example", "It drips"), ("Mug", None, "Fine")]:
        product = make.variant(name=name).product
        Review.objects.create(product=product, user=make.customer(email=email), rating=2, text=text)
    client.force_login(make.owner())
    counts = [listed(client, "reviews/review", q) for q in ("drip", "ada@", "teapot", "kettle", "")]
    assert counts == [1, 1, 1, 0, 2]
