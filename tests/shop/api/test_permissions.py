"""Every operation in the schema, tried by those who must get nothing from it."""

import json
import re
from contextlib import contextmanager, suppress

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.core.exceptions import EmptyResultSet
from django.db import connection, reset_queries, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from shop.accounts import tokens
from shop.accounts.models import Address, User
from shop.orders.models import Numbering, Order, OrderLine, Parcel
from shop.payments.models import Payment, SavedMethod
from shop.refunds.models import Return
from tests.shop import factories as make
from tests.shop.api import world
from tests.shop.api.operations import operations, resolve

pytestmark = pytest.mark.django_db

PRIVATE = (User, Address, SavedMethod, Payment, Order, OrderLine, Parcel, Return)
OPERATIONS = operations()
FOR_STAFF = [each for each in OPERATIONS if each.path.startswith("/api/v1/staff/")]
FOR_SHOPPERS = [each for each in OPERATIONS if each not in FOR_STAFF]


def example(schema, pk, also=None):
    """A valid value with `pk` for each number. It has the required fields, and `also`."""
    schema = resolve(schema)
    kind = schema.get("type", "string")
    if "enum" in schema:
        return "saved" if also == "saved_method" else schema["enum"][0]
    match kind if isinstance(kind, str) else kind[0]:
        case "object" if "line1" in schema.get("properties", {}):
            return make.ADDRESS
        case "object":
            names = {*schema.get("required", []), also} - {None}
            ids = {"line": line_of(pk)} if "line" in names else {}
            return {n: example(schema["properties"][n], ids.get(n, pk), also) for n in names}
        case "array":
            return [example(schema["items"], pk)]
        case "integer":
            return min(max(pk, schema.get("minimum", pk)), schema.get("maximum", pk))
        case "boolean":
            return True
    return {"decimal": "1.00", "email": "a@example.com"}.get(schema.get("format"), "US")


def line_of(pk):
    """One of that order's, if there is one: earlier tests leave the two tables' ids far apart."""
    return OrderLine.objects.filter(order=pk).values_list("pk", flat=True).first() or pk


def attempts(client, operation, ids):
    """Call an operation with each id: bare, and with each optional id in turn."""
    fields = operation.body.get("properties", {})
    optional = [name for name in fields if resolve(fields[name]).get("type") == "integer"]
    required = [each for each in operation.parameters("query") if each.get("required")]
    for pk in ids if "{" in operation.path or fields else ids[:1]:
        path = re.sub(r"{\w+}", str(pk), operation.path)
        query = "&".join(f"{each['name']}={example(each['schema'], pk)}" for each in required)
        for also in [None, *optional]:
            body = json.dumps(example(operation.body, pk, also)) if fields else ""
            reset_queries()  # Once the log is full, nothing more is captured.
            with undone(), CaptureQueriesContext(connection) as queries:
                response = client.generic(
                    operation.method, f"{path}?{query}", body, "application/json"
                )
                yield response, any(re.match("INSERT|UPDATE|DELETE", q["sql"]) for q in queries)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Belongings:
    """The shop's rows as they are now, to tell later whether any was changed or added to."""

    def __init__(self):
        models = [each for each in apps.get_models() if each.__module__.startswith("shop.")]
        self.ids = {
            m: list(m.objects.values_list("pk", flat=True)) for m in models if m is not Numbering
        }
        self.private_ids = sorted({pk for model in PRIVATE for pk in self.ids[model]})
        self.statements = dict(self._statements())
        self.before = self.read()

    def read(self):
        """By plain SQL, since it is done thousands of times."""
        with connection.cursor() as cursor:
            return {
                model: cursor.execute(*sql).fetchall() for model, sql in self.statements.items()
            }

    def _statements(self):
        for model, ids in self.ids.items():
            theirs = model.objects.filter(pk__in=ids)
            for field in model._meta.concrete_fields:
                if field.related_model in PRIVATE:
                    theirs |= model.objects.filter(
                        **{f"{field.name}__in": self.ids[field.related_model]}
                    )
            with suppress(EmptyResultSet):
                yield model, theirs.order_by("pk").values().query.sql_with_params()


def test_no_operation_is_left_out_of_the_schema():
    def routes(patterns, prefix=""):
        for each in patterns:
            if isinstance(each, URLResolver):
                yield from routes(each.url_patterns, prefix + str(each.pattern))
            else:
                yield re.sub(r"<[^>]+>", "{}", f"/{prefix}{each.pattern}")

    served = {
        route for route in routes(get_resolver().url_patterns) if route.startswith("/api/v1/")
    }
    published = {re.sub(r"{\w+}", "{}", each.path) for each in OPERATIONS}
    assert served and served <= published


def test_no_stranger_sees_or_changes_what_is_a_customers(api):
    shop = world.build()
    belongings = Belongings()
    strangers = {"guest": api(), "customer": api(make.customer())}
    strangers["staff"] = api(make.customer(is_staff=True, is_superuser=True))
    for who, client in strangers.items():
        assert client.post("/api/v1/cart/items/", {"variant": shop.other.pk}).status_code == 200
        for operation in FOR_SHOPPERS:
            for response, wrote in attempts(client, operation, belongings.private_ids):
                where = f"{operation.id}, as {who}: {response.status_code} {response.content[:300]}"
                assert response.status_code < 500, where
                assert world.MARK not in response.content.decode().lower(), where
                assert not wrote or belongings.read() == belongings.before, where


def test_the_same_attempts_do_reach_those_things_when_their_owner_makes_them(api):
    """Or the test above would pass for the wrong reason."""
    owner = api(world.build().user)
    belongings = Belongings()
    leaks = changes = 0
    for operation in FOR_SHOPPERS:
        statuses = set()
        for response, wrote in attempts(owner, operation, belongings.private_ids):
            statuses.add(response.status_code)
            leaks += world.MARK in response.content.decode().lower()
            changes += wrote and changes < 20 and belongings.read() != belongings.before
        if re.match("/api/v1/(orders|returns|addresses|saved-methods)/{", operation.path):
            assert statuses - {401, 403, 404}, operation.id
    assert leaks > 20 and changes == 20


def test_each_staff_operation_needs_its_own_permission_and_a_member_of_staff(api):
    world.build()
    ids = Belongings().private_ids[:1]
    everything = {f"{p.content_type.app_label}.{p.codename}": p for p in Permission.objects.all()}
    staff, outsider = make.customer(is_staff=True), make.customer()
    outsider.user_permissions.set(everything.values())
    refused = {401: [api()], 403: [api(outsider), api(staff)]}
    owner = api(make.owner())
    assert len(FOR_STAFF) > 20
    for operation in FOR_STAFF:
        needed = operation.access
        assert needed in everything, operation.id
        assert (".view_" in needed) == (operation.method == "get"), operation.id
        staff.user_permissions.set(p for name, p in everything.items() if name != needed)
        for status, clients in refused.items():
            for client in clients:
                for response, wrote in attempts(client, operation, ids):
                    assert (response.status_code, wrote) == (status, False), operation.id
        for response, _wrote in attempts(owner, operation, ids):
            assert response.status_code not in (401, 403, 500), operation.id


def test_a_read_only_token_goes_by_effect_and_not_by_method(api):
    user = world.build().user
    User.objects.filter(pk=user.pk).update(is_staff=True, is_superuser=True)
    reader = api()
    reader.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(user, 'Reader', read_only=True)}")
    for operation in OPERATIONS:
        if operation.path.startswith("/api/") and operation.id != "webhooks_receive":
            for response, _wrote in attempts(reader, operation, [1]):
                assert (response.status_code == 403) == operation.writes, operation.id
