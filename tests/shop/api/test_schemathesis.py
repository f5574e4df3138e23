"""Generated requests, valid and not, get no 500 and no response that is off the schema."""

import os

import pytest
import schemathesis
from django.core import signals
from django.core.cache import cache
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from shop.accounts import tokens
from shop.accounts.models import User
from shop.orders.models import Order
from tests.shop.api import world
from tests.shop.api.operations import operations

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
PARTS = 4


@pytest.fixture
def schema(db):
    # As Django's own test client does, or each request would close the test's transaction.
    hooks = (signals.request_started, signals.request_finished)
    for signal in hooks:
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/schema/?format=json", WSGIHandler())
    for signal in hooks:
        signal.connect(close_old_connections)


@pytest.mark.parametrize("part", range(PARTS))
def test_no_request_breaks_the_server_or_the_schema(schema, part):
    user = world.build().user
    User.objects.update(is_staff=True, is_superuser=True)
    headers = {"Authorization": f"Bearer {tokens.issue(user, 'Tests')}"}
    # Random ids would almost never get past the 404.
    real_ids = st.sampled_from([1, 2, *Order.objects.values_list("pk", flat=True)])

    for each in operations()[part::PARTS]:
        operation = schema[each.path][each.method]

        @settings(
            max_examples=int(os.environ.get("SCHEMATHESIS_EXAMPLES", "6")),
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(
            st.one_of([operation.as_strategy(mode) for mode in GenerationMode]),
            real_ids,
            st.booleans(),
        )
        def probe(case, pk, at_random):
            if "id" in (case.path_parameters or {}) and not at_random:
                case.path_parameters["id"] = pk
            cache.clear()
            with transaction.atomic():
                case.call_and_validate(headers=headers, checks=CHECKS)
                transaction.set_rollback(True)

        probe()
