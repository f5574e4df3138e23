from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission

from shop.backoffice import roles
from shop.content import pages, policies
from shop.content.models import Page
from tests.shop.sales.pictures.conftest import stored
from tests.shop.sales.shelf import category
from tests.shop.sales.test_admin import picture
from tests.shop.staff import in_role
from tests.shop.storefront.visitor import Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

SIZES = """<p>We measure flat.</p><h2>Jackets &amp; coats</h2><p>In centimetres:</p>
<table><tr><th>Size</th><th><p>Chest</p></th></tr>\n<tr><td>M</td> <td>98</td></tr></table>"""


def test_a_page_keeps_its_layout_and_no_code(tab, client):
    body = '<h2 onclick="x()">Hello</h2><script>x()</script><a href="javascript:x()">Go</a>'
    assert tab("content/page/add/").save({"title": "Über", "handle": "Über", "body": body}).saved
    assert "x()" not in Page.objects.get().body
    Page.objects.update(body=body)

    shown = client.get("/pages/über", follow=True).text
    assert "<h2>Hello</h2>" in shown and "x()" not in shown


def test_html_that_would_take_long_is_refused_and_kept(tab):
    deep = "<div>" * 300
    told = tab("content/page/add/").save({"title": "A", "handle": "a", "body": deep})
    assert ("nested too deeply" in told.text, told.values["body"]) == (True, [deep])


def test_a_draft_is_for_staff_only(api):
    draft = Page.objects.create(title="Plans", handle="plans", body="Zebras", is_published=False)

    def seen():
        guest = Visitor()
        return [
            guest.open("/pages/plans/").status == 200,
            "/pages/plans/" in guest.open("/").links,
            "/pages/plans/" in guest.open("/sitemap-0.xml").html,
            "Zebras" in api().get("/api/v1/policy-passages/?q=zebras").text,
            "Plans" in api().get("/api/v1/policies/").text,
            "Zebras" in api().get("/api/v1/policies/plans/").text,
        ]

    assert not any(seen())
    assert "This is a draft" in Visitor(in_role("Support")).open("/pages/plans/").text
    assert Visitor(in_role("Warehouse")).open("/pages/plans/").status == 404
    draft.is_published = True
    draft.save()
    assert all(seen())


def test_the_clerk_reads_a_page_as_text_with_its_tables_whole():
    assert list(pages.passages(SIZES)) == [
        ("", "We measure flat."),
        ("Jackets & coats", "In centimetres:\nSize | Chest\nM | 98"),
    ]


def test_the_clerk_finds_an_answer_among_more_passages_than_it_weighs(monkeypatch):
    monkeypatch.setattr(policies, "MOST_WEIGHED", 3)
    Page.objects.create(title="A diary", handle="diary", body="<h2>Day</h2><p>Rain.</p>" * 9)
    Page.objects.create(title="Sizes", handle="sizes", body=SIZES)

    best = policies.search("what chest does a jacket have?")[0]
    assert (best.url, best.heading) == ("/pages/sizes/", "Jackets & coats")


def test_a_picture_in_a_text_stays_only_while_a_text_shows_it(office, tab, later):
    def upload(file):
        return office.post("/admin/content/page/picture/", {"picture": file}).json()

    url, _unused = upload(picture())["url"], upload(picture())
    assert "undamaged" in upload(picture(keep=60))["refusal"]
    body = f'<p><img src="{url}" alt="Us"></p>'
    tab("content/page/add/").save({"title": "A", "handle": "a", "body": body})
    tab(f"sales/category/{category('Skis').pk}/change/").save({"description": body})
    later(days=8)
    Page.objects.all().delete()
    later()
    assert [f"/media/{name}" for name in stored()] == [url]
    assert f'src="{url}" srcset=' in Visitor().open("/categories/skis/").html

    outsider = Visitor(in_role("Support")).client
    outsider.handler.enforce_csrf_checks = False
    assert outsider.post("/admin/content/page/picture/", {"picture": picture()}).status_code == 403


def test_an_upgraded_role_that_wrote_policies_gets_what_a_new_manager_has():
    role = Group.objects.create(name="Renamed")
    role.permissions.add(Permission.objects.get(codename="change_policy"))

    import_module("shop.content.migrations.0002_storefront").grant(apps, None)

    held = {f"content.{each.codename}" for each in role.permissions.all()}
    new = {x for x in roles.MANAGER if x.startswith("content.") and not x.endswith("policy")}
    assert held == new | {"content.change_policy"}
