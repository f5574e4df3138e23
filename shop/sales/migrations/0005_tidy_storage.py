from django.db import migrations
from django.utils import timezone


def schedule(apps, schema_editor):
    """Stored originals lose their metadata, and the files of deleted pictures go."""
    alias = schema_editor.connection.alias
    # A new database owns no file, yet its storage may be full, as it is before a restore.
    owners = [apps.get_model("core", "Shop"), apps.get_model("sales", "Product")]
    if any(model.objects.using(alias).exists() for model in owners):
        now = timezone.now()
        apps.get_model("core", "DueWork").objects.using(alias).create(
            task="shop.sales.pictures.files.tidy_storage", arguments=[now.isoformat()], due=now
        )


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_work_given_up"),
        ("sales", "0004_discarded_files_and_source_sku"),
    ]

    operations = [migrations.RunPython(schedule, migrations.RunPython.noop)]
