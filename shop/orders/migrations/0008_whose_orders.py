from django.db import migrations
from django.db.models import F, OuterRef, Subquery


def follow_accounts(apps, schema_editor):
    """An account's orders are written to at its present address."""
    users = apps.get_model("accounts", "User").objects
    orders = apps.get_model("orders", "Order").objects.exclude(customer=None)
    present = Subquery(users.filter(pk=OuterRef("customer")).values("email"))
    orders.exclude(email=F("customer__email")).update(email=present)


def take_back_passes(apps, schema_editor):
    """Signing in gave an account the browser's guest orders, whoever had placed them."""
    users = apps.get_model("accounts", "User").objects
    passes = apps.get_model("orders", "GuestAccess").objects
    held = passes.filter(holder__startswith="user:").values_list("pk", "holder", "order__email")
    for pk, holder, email in list(held):
        if not users.filter(pk=holder.removeprefix("user:"), email=email).exists():
            passes.filter(pk=pk).delete()


class Migration(migrations.Migration):
    dependencies = [("orders", "0007_guest_access")]

    operations = [
        migrations.RunPython(follow_accounts, migrations.RunPython.noop),
        migrations.RunPython(take_back_passes, migrations.RunPython.noop),
    ]
