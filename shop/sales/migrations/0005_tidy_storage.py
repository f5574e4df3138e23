from django.db import migrations
from django.db.models import Max
from django.utils import timezone


def schedule(apps, schema_editor):
    """Stored originals lose their metadata, and the files of deleted pictures go."""
    alias = schema_editor.connection.alias

    def latest(model, field):
        return apps.get_model(model).objects.using(alias).aggregate(at=Max(field))["at"]

    # Not now: this may be an old backup, restored beside a live shop that shares its storage.
    # The database can speak only for the files that were there when it was last in use.
    used = [latest("admin.LogEntry", "action_time"), latest("sales.Product", "created")]
    if last_used := max(filter(None, used), default=None):
        apps.get_model("jobs", "Job").objects.using(alias).create(
            task="shop.sales.pictures.files.tidy_storage",
            arguments=[last_used.isoformat()],
            due=timezone.now(),
        )


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("jobs", "0001_initial"),
        ("sales", "0004_discarded_files_and_source_sku"),
    ]

    operations = [migrations.RunPython(schedule, migrations.RunPython.noop)]
