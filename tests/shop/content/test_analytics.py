"""Each sample has the shape and the addresses of the code that its service hands out."""

from fnmatch import fnmatch

import pytest

from shop.content.models import Analytics
from tests.shop import factories as make
from tests.shop.sales.shelf import product
from tests.shop.staff import in_role
from tests.shop.storefront.visitor import Page, Visitor

pytestmark = pytest.mark.django_db

GOOGLE = """<!-- Google tag (gtag.js) -->
<script async src="https://www.googletagmanager.com/gtag/js?id=G-1"></script>
<script>\r\n  gtag('config', 'G-1');\r\n</script>"""
MANAGER = """<script>(function(i){if(1<2&&i)load('https://www.googletagmanager.com/gtm.js?id='+i)
})('GTM-1');</script><noscript><iframe src="https://www.googletagmanager.com/ns.html?id=GTM-1"
style="display:none"></iframe></noscript>"""
META = """<script>load(window, 'https://connect.facebook.net/en_US/fbevents.js');
fbq('init', '1');</script><noscript><img src="https://www.facebook.com/tr?id=1"\n/></noscript>"""
PLAUSIBLE = """<script async src="https://plausible.io/js/pa-1.js"></script>
<script>plausible.init()</script>"""
OLD_PLAUSIBLE = (
    '<script defer data-domain="a.example" src="https://plausible.io/js/script.js"></script>'
)


def policy(response):
    directives = map(str.split, response["Content-Security-Policy"].split(";"))
    return {name: sources for name, *sources in directives}


def is_measured(client, path, **headers):
    response = client.get(path, headers=headers)
    is_allowed = "plausible.io" in response.get("Content-Security-Policy", "")
    assert ("plausible.io/js" in response.text) == is_allowed, path
    return is_allowed


@pytest.fixture
def measuring():
    Analytics.objects.create(pk=1, code=PLAUSIBLE)


@pytest.mark.parametrize(
    ("code", "loads", "calls", "kept"),
    [
        (GOOGLE, "www.googletagmanager.com", "region1.google-analytics.com", "'config', 'G-1'"),
        (MANAGER, "www.googletagmanager.com", "region1.analytics.google.com", "1<2&&i"),
        (META, "connect.facebook.net", "www.facebook.com", "fbq('init', '1')"),
        (PLAUSIBLE, "plausible.io", "plausible.io", "plausible.init()"),
        (OLD_PLAUSIBLE, "plausible.io", "plausible.io", 'data-domain="a.example"'),
    ],
    ids=["google", "tag manager", "meta", "plausible", "old plausible"],
)
def test_pasted_code_is_served_with_a_policy_that_lets_it_work(
    tab, client, code, loads, calls, kept
):
    assert tab("content/analytics/").save({"code": code, "hosts": "*.more.example"}).saved

    home = client.get("/")
    own = [x["src"] for tag, x in Page(home.text).elements if x.get("src", "").startswith("/theme")]
    assert kept in "".join(client.get(url).text for url in own) if own else kept in home.text
    allowed = policy(home)
    assert {"'self'", f"https://{loads}", "https://*.more.example"} <= set(allowed["script-src"])
    assert any(fnmatch(f"https://{calls}", each) for each in allowed["connect-src"])
    assert "'self'" in allowed["connect-src"] and "unsafe" not in home["Content-Security-Policy"]


@pytest.mark.parametrize(
    "typed",
    [
        {"code": "G-12345"},
        {"code": "<script>gtag("},
        {"code": '<script src="http://plain.example/a.js"></script>'},
        {"code": '<script src="https://a.example; script-src */a.js"></script>'},
        {"code": '<script src="https://a.example/a.js" onload="go()"></script>'},
        {"code": PLAUSIBLE, "hosts": "'unsafe-inline'"},
        {"code": PLAUSIBLE, "hosts": "*"},
    ],
)
def test_code_that_would_not_work_or_would_open_the_policy_is_refused(tab, typed):
    assert not tab("content/analytics/").save(typed).saved


def test_only_the_owner_sets_it(measuring, client):
    client.force_login(in_role("Manager"))
    assert client.post("/admin/content/analytics/1/change/", {"code": ""}).status_code == 403


def test_it_runs_in_the_shop_window_and_not_for_staff_or_near_a_secret(measuring, client, office):
    for path in ("/", "/products/?q=mug", product("Mug").get_absolute_url()):
        assert is_measured(client, path) and not is_measured(office, path)
    assert not is_measured(client, "/", sec_gpc="1")

    customer = Visitor(make.customer())
    order = make.order(customer.user, {make.variant(): 1})
    customer.add(make.variant())
    for path in [
        *("/cart/", "/gift-cards/", "/coupons/", "/accounts/login/"),
        *("/checkout/", "/account/", order.get_absolute_url(), "/pages/contact/", "/admin/"),
        *("/accounts/password/reset/key/1-secret/", "/orders/link/secret/", "/no/such/secret/"),
        *("/orders/link/pay/secret/", "/stock-alerts/secret/", "/invitations/secret/"),
    ]:
        assert not is_measured(customer.client, path)


@pytest.mark.parametrize(
    ("before", "runs"),
    [
        ("https://search.example/?q=mugs", True),
        ("http://testserver/products/?q=mugs", True),
        ("http://testserver/checkout/", True),
        ("http://testserver/orders/link/pay/secret/", False),
        ("http://testserver/accounts/confirm-email/secret/", False),
        ("http://testserver/accounts/login/?next=/orders/link/secret/", False),
        ("http://testserver/mistyped/secret", False),
    ],
)
def test_it_is_not_told_a_secret_as_the_page_before(measuring, client, before, runs):
    assert is_measured(client, "/", referer=before) == runs
