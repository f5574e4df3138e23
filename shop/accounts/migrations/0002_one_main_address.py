from django.db import migrations
from django.db.models import F


def mend(apps, schema_editor):
    """Making another account's address primary could fail halfway, with the mark moved."""
    addresses = apps.get_model("account", "EmailAddress").objects
    astray = addresses.filter(primary=True).exclude(email=F("user__email"))
    for pk, user, main in list(astray.values_list("pk", "user", "user__email")):
        addresses.filter(pk=pk).update(primary=False)
        addresses.filter(user=user, email=main).update(primary=True)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("account", "0009_emailaddress_unique_primary_email"),
    ]

    operations = [migrations.RunPython(mend, migrations.RunPython.noop)]
