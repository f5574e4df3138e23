"""A difference that is unpaid had no deadline. A task gives each one, and tells its customer."""

from django.db import migrations
from django.db.models import F
from django.utils import timezone


def schedule(apps, schema_editor):
    Job = apps.get_model("jobs", "Job")
    orders = apps.get_model("orders", "Order").objects.exclude(status="unpaid")
    unpaid = orders.filter(expires=None, held__lt=F("total") - F("credited"))
    Job.objects.bulk_create(
        Job(task="shop.orders.lapsing.remind", arguments=[pk], due=timezone.now())
        for pk in unpaid.values_list("pk", flat=True)
    )


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("orders", "0008_whose_orders")]

    operations = [migrations.RunPython(schedule, migrations.RunPython.noop)]
