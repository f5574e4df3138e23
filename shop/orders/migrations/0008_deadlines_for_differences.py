"""A difference that is unpaid had no deadline. A task gives each one, and tells its customer."""

from django.db import migrations
from django.db.models import F
from django.utils import timezone


def schedule(apps, schema_editor):
    DueWork = apps.get_model("core", "DueWork")
    orders = apps.get_model("orders", "Order").objects.exclude(status="unpaid")
    unpaid = orders.filter(expires=None, held__lt=F("total") - F("credited"))
    DueWork.objects.bulk_create(
        DueWork(task="shop.orders.lapsing.remind", arguments=[pk], due=timezone.now())
        for pk in unpaid.values_list("pk", flat=True)
    )


class Migration(migrations.Migration):
    dependencies = [("core", "0003_work_given_up"), ("orders", "0007_whose_orders")]

    operations = [migrations.RunPython(schedule, migrations.RunPython.noop)]
