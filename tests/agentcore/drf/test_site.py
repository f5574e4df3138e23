import pytest
from rest_framework.permissions import IsAdminUser

from agentcore.drf import Caller, Pool, Site, run_as_view, sender
from tests.chat.site import api


def names(**options):
    return {tool.name for tool in Site.build(**options).toolbox}


def test_tools_are_opt_in_by_path_or_tag(theatre):
    assert names() == set()
    assert names(paths=["/api/v1/shows/"]) == {"shows_list", "shows_retrieve"}
    assert names(tags=["wishes"]) == {"wishes_create"}


def test_an_operation_with_a_password_is_hidden_unless_it_declares_an_effect(theatre):
    assert names(tags=["passwords"]) == set()
    assert names(tags=["passwords"], overrides={"passwords_create": {"effect": "confirm"}})


def test_the_views_own_permissions_decide_what_is_offered(theatre, person):
    site = Site.build(paths=["/api/v1/bookings/", "/api/v1/staff/"])
    ann, boss = person(), person("boss", is_staff=True)
    theatre.tokens["read-ann"] = ann.pk

    def offered(token=None):
        caller = Caller(headers={"host": "localhost"})
        if token:
            caller.use_token(token)
        return set(run_as_view(caller, lambda request: site.permitted(request, site.toolbox)))

    assert offered() == set()
    assert offered("read-ann") == {"bookings_list"}
    assert offered(ann.token) == {"bookings_list", "bookings_create", "bookings_quote_create"}
    assert offered(boss.token) - offered(ann.token) == {
        "staff_shows_create",
        "staff_shows_retrieve",
        "staff_shows_partial_update",
    }


def test_a_view_set_knows_its_methods_when_its_permissions_are_asked(theatre, monkeypatch):
    def get_permissions(view):
        return [IsAdminUser()] if view.request.method in view.allowed_methods else []

    monkeypatch.setattr(api.StaffShows, "get_permissions", get_permissions)
    site, guest = Site.build(paths=["/api/v1/staff/"]), Caller(headers={"host": "localhost"})
    assert len(site.toolbox) == 3
    assert run_as_view(guest, lambda request: site.permitted(request, site.toolbox)) == []


async def test_a_tool_never_runs_for_nobody(theatre):
    with pytest.raises(RuntimeError, match="acts for someone"):
        await Site.build(tags=["shows"]).toolbox["shows_list"].call()


@pytest.mark.parametrize(("slug", "status"), [("first", 204), ("purge", 404)])
async def test_a_path_argument_cannot_lead_to_another_view(theatre, slug, status):
    tool = Site.build(tags=["reviews"]).toolbox["reviews_update"]
    send = sender(Caller(headers={"host": "localhost"}), Pool(1))
    assert (await tool.call({"id": slug}, send=send)).status == status
