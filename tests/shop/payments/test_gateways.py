import os
import subprocess
import sys

import pytest

PROBE = """
import sys, django
django.setup()
from django.conf import settings
from django.urls import reverse
reverse("schema")
print("stripe" in sys.modules, *(path.rpartition(".")[2] for path in settings.SHOP_GATEWAYS[2:]))
"""


@pytest.mark.parametrize(
    ("demo", "key", "cards"),
    [("false", "", []), ("true", "", ["SandboxGateway"]), ("true", "sk_test", ["StripeGateway"])],
)
def test_the_settings_choose_the_card_gateway_and_start_without_the_sdk(demo, key, cards):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "shop.project.settings",
        "SHOP_DEMO": demo,
        "STRIPE_SECRET_KEY": key,
    }
    printed = subprocess.check_output([sys.executable, "-c", PROBE], env=environment, text=True)
    assert printed.split() == ["False", *cards]
