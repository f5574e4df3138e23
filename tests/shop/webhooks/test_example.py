"""The manual's receiver."""

import re
import subprocess
import sys

from shop.webhooks import services
from shop.webhooks.models import Webhook, new_secret
from tests.conftest import ROOT
from tests.shop import factories as make


def test_the_manuals_receiver_picks_once_and_only_for_the_shop(threadless, settings, later):
    settings.SHOP_WEBHOOK_NETWORKS = ["127.0.0.1/32"]
    page = (ROOT / "docs/shop/webhooks.md").read_text(encoding="utf-8")
    [program] = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    env = {"WEBHOOK_SECRET": (secret := new_secret()), "PORT": "0"}
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            terms = {"url": process.stdout.readline().split()[-1], "events": ["order.paid"]}
            ours = Webhook.objects.create(secret=secret, **terms)
            forged = Webhook.objects.create(**terms)
            order = make.order(make.customer(), {make.variant(sku="MUG"): 2})
            later()
            services.resend(ours, ours.deliveries.all())
            later()
        finally:
            process.kill()
        assert process.stdout.read() == f"Order {order.pk}: pick 2 of MUG\n"

    assert ours.deliveries.values_list("status", "reply_status").get() == ("delivered", 204)
    assert forged.deliveries.get().reply_status == 401
