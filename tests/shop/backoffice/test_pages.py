import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from shop.accounts.shopper import Shopper
from shop.backoffice import roles
from shop.backoffice.admin import AREAS
from shop.content.models import Policy
from shop.core.models import Shop
from shop.jobs.models import Job
from tests.shop import factories as make
from tests.shop.backoffice.rows import OWNERS, fill
from tests.shop.staff import in_role, member

MARKUP = "<img src=x onerror=x()>"


def url(owner, view, *args):
    return reverse(f"admin:{owner.opts.app_label}_{owner.opts.model_name}_{view}", args=args)


def pages(order):
    """The dashboard, each list, and a row of each with the forms of its actions."""
    yield "/admin/"
    yield f"/admin/orders/order/{order.pk}/print/"
    for owner in OWNERS:
        row = order if owner.model is type(order) else owner.get_queryset(None).latest("pk")
        yield from (url(owner, "changelist"), url(owner, "change", row.pk))
        yield from (each.url(row) for each in owner.row_actions)


def test_every_page_opens_and_shows_what_people_typed_as_text(office):
    for page in pages(fill(MARKUP)):
        response = office.get(page, follow=True)
        assert response.status_code == 200, page
        assert MARKUP not in response.text, page


def test_staff_with_no_permission_see_nothing(signed_in):
    order, client = fill("Private"), signed_in(member())
    Shop.objects.update(name="Shop")
    Policy.objects.update(is_published=False)

    for page in pages(order):
        response = client.get(page)
        assert response.status_code == (200 if page == "/admin/" else 403), page
        assert "Private" not in response.text, page


@pytest.mark.parametrize("role", roles.ROLES)
def test_the_sidebar_offers_a_role_just_the_pages_that_open(signed_in, role):
    client = signed_in(in_role(role))
    home = client.get("/admin/")
    offered = {
        item["link"] for area in home.context["sidebar_navigation"] for item in area["items"]
    }

    for model, *_ in (page for area in AREAS.values() for page in area):
        link = f"/admin/{model.replace('.', '/')}/"
        assert (client.get(link).status_code != 403) == (link in offered), link
    assert ("charts" in home.context) == (role in ("Manager", "Accountant"))


def test_each_count_on_the_dashboard_leads_to_that_many_rows(office):
    fill()
    make.deliver(make.order(make.customer(), {make.variant(): 1}))

    chores = office.get("/admin/").context["chores"]
    assert {str(each.title): each.count for each in chores if each.count} == {
        "Orders to ship": 1,
        "Returns to decide": 1,
        "Transfers awaited": 1,
        "Questions to answer": 1,
        "Work that is failing": 1,
    }
    for each in chores:
        assert office.get(each.url).context["cl"].result_count == each.count, each.title


def test_a_list_takes_the_same_queries_for_one_row_as_for_many(office):
    def counts():
        found = {}
        for page in ["/admin/", *(url(owner, "changelist") for owner in OWNERS)]:
            with CaptureQueriesContext(connection) as queries:
                office.get(page)
            found[page] = len(queries)
        return found

    fill()
    office.get("/admin/")  # The first page reads the clerk's name into the cache.
    few = counts()
    for _ in range(5):
        fill()
    assert counts() == few


@pytest.mark.parametrize(
    "page",
    [
        "?start=nonsense",
        "?start=2030-01-01&end=2020-01-01",
        "?end=0001-01-01",
        "?start=1970-01-01&step=day",
    ],
)
def test_the_dashboard_says_what_is_wrong_with_a_period(office, page):
    response = office.get(f"/admin/{page}")

    assert response.status_code == 200 and response.context["faults"]


@pytest.mark.postgres
def test_odd_searches_and_ids_cause_no_server_error(office):
    fill()
    huge = 10**30
    for owner in OWNERS:
        queries = ["q=%00", f"q={huge}", *(f"{name}={huge}" for name in owner.linked_by)]
        for query in queries:
            assert office.get(f"{url(owner, 'changelist')}?{query}").status_code < 500, query
        for page in (url(owner, "change", huge), url(owner, "act", huge, "ship")):
            assert office.get(page).status_code in (302, 404), page


def test_a_guests_link_never_shows_and_cannot_be_guessed_through_a_filter(office):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    guest = {"email": "guest@example.com", "new_address": make.ADDRESS}
    order = make.order(Shopper(guest="g"), {make.variant(): 1}, "bank_transfer", **guest)
    Job.objects.update(attempts=1)
    [email] = [each for each in Job.objects.all() if order.link_key in str(each.arguments)]

    for page in ("orders/order/", f"orders/order/{order.pk}/change/", "jobs/job/"):
        assert order.link_key not in office.get(f"/admin/{page}").text
    assert order.link_key not in office.get(f"/admin/jobs/job/{email.pk}/change/").text
    for page in ("orders/order/?link_key__startswith=a", "jobs/job/?arguments__icontains=a"):
        assert office.get(f"/admin/{page}").status_code == 400


def test_not_even_a_superuser_can_edit_or_delete_a_ledger(office):
    fill()
    ledgers = {"order", "document", "payment", "refund", "return", "deposit", "entry", "job"}

    for owner in (each for each in OWNERS if each.opts.model_name in ledgers):
        row = owner.get_queryset(None).first()
        before = owner.model.objects.filter(pk=row.pk).values().get()
        assert office.get(url(owner, "add")).status_code == 403
        assert office.post(url(owner, "delete", row.pk), {"post": "yes"}).status_code == 403
        office.post(url(owner, "change", row.pk), {"total": 1, "amount": 1, "balance": 1})
        assert owner.model.objects.filter(pk=row.pk).values().get() == before
        ledgers.remove(owner.opts.model_name)
    assert not ledgers


def test_staff_print_an_orders_own_documents(signed_in):
    order, other = fill(), fill()
    client, page = signed_in(member("orders.view_order")), f"/admin/orders/order/{order.pk}/print/"
    invoice, credit_note = order.documents.all()

    assert all(each.number in client.get(page).text for each in (invoice, credit_note))
    assert credit_note.number not in client.get(page, {"document": invoice.pk}).text
    assert client.get(page, {"document": other.documents.first().pk}).status_code == 404
