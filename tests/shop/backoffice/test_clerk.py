import pytest
from django.core.cache import cache

from chat.budgets import alerts, costs
from chat.core import persona
from chat.models import Clerk
from tests.shop.staff import in_role

PAGE = "/admin/chat/clerk/1/change/"


@pytest.fixture(autouse=True)
def forgetful():
    yield
    cache.clear()


def test_the_owner_names_the_clerk(office, client, django_capture_on_commit_callbacks):
    assert "Ask Clerk" in client.get("/").text
    usual = office.get("/admin/chat/clerk/", follow=True).context["adminform"].form.initial
    form = {"name": "<Ada>", "greeting": "Good day!", "instructions": usual["instructions"]}
    with django_capture_on_commit_callbacks(execute=True):
        office.post(PAGE, form)
    assert "Ask &lt;Ada&gt;" in client.get("/").text
    assert "Good day!" in client.get("/").text
    assert Clerk.objects.get().instructions == ""
    assert persona.current().instructions == persona.default().instructions != ""


@pytest.mark.parametrize(
    ("form", "faults"),
    [
        ({"monthly_cap": "10"}, {"input_price", "output_price"}),
        ({"input_price": "1", "cached_price": "2", "output_price": "1"}, {"cached_price"}),
        ({"input_price": "-1", "output_price": "1"}, {"input_price"}),
        ({"instructions": "x" * 4001}, {"instructions"}),
    ],
)
def test_settings_that_could_not_work_are_refused(office, form, faults):
    assert set(office.post(PAGE, form).context["adminform"].form.errors) == faults
    assert not Clerk.objects.exists()


def test_the_dashboard_shows_cost_and_alerts_to_a_manager_only(signed_in):
    Clerk(input_price=1, output_price=1, monthly_cap=10).save()
    costs.count(costs.today(), turns=7, input_tokens=1_200, cost=9 * costs.UNIT)
    alerts.model_failed("model_key", "The key is <refused>.")
    manager, support = signed_in(in_role("Manager")), signed_in(in_role("Support"))

    page = manager.get("/admin/")
    assert [chart.total for chart in page.context["clerk_charts"]] == ["7", "1,200", "$9.00"]
    assert "90 percent of the cap of $10.00" in page.text
    assert "The key is &lt;refused&gt;." in page.text
    assert "The key is" not in support.get("/admin/").text
    assert support.post(PAGE, {"name": "Mine"}).status_code == 403
    assert support.get("/admin/chat/trace/").status_code == 403
