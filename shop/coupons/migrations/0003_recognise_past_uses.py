import hmac

from django.db import migrations

from shop.jobs.mail import mailbox

BATCH = 1000


def recognise(apps, schema_editor):
    uses = apps.get_model("coupons", "Use").objects
    documents = apps.get_model("orders", "Document").objects.order_by("pk")
    waiting = uses.select_related("coupon").order_by("pk")
    last = 0
    while batch := list(waiting.filter(pk__gt=last)[:BATCH]):
        for use in batch:
            email = use.email
            if email.endswith("@erased.invalid"):
                # The invoice is kept, and ends the buyer with their address.
                buyer = documents.filter(order=use.order).values_list("buyer", flat=True).first()
                email = (buyer or email).splitlines()[-1]
            key = use.coupon.salt.encode()
            use.mailbox = hmac.new(key, mailbox(email).encode(), "sha256").hexdigest()
        uses.bulk_update(batch, ["mailbox"])
        last = batch[-1].pk


class Migration(migrations.Migration):
    dependencies = [("coupons", "0002_mailboxes"), ("orders", "0001_initial")]

    operations = [migrations.RunPython(recognise, migrations.RunPython.noop)]
