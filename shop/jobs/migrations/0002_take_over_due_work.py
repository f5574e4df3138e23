"""`core.DueWork` becomes `jobs.Job`: its rows, the paths of their tasks, and who may see them."""

from itertools import islice

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace

MOVED = {
    "shop.core.mail": "shop.jobs.mail",
    "shop.project.backends.outbox": "shop.operations.backends.outbox",
    "shop.sales.importing.jobs": "shop.sales.importing.uploads",
}


def take_over(apps, schema_editor):
    alias = schema_editor.connection.alias
    Job = apps.get_model("jobs", "Job")
    stored = apps.get_model("core", "DueWork").objects.using(alias).order_by("pk")
    rows = stored.values("task", "arguments", "due", "attempts", "last_error").iterator()
    while batch := list(islice(rows, 1000)):
        Job.objects.using(alias).bulk_create(Job(**row) for row in batch)
    for old, new in MOVED.items():
        Job.objects.using(alias).update(task=Replace("task", Value(f"{old}."), Value(f"{new}.")))

    kind = apps.get_model("contenttypes", "ContentType").objects.using(alias)
    kind = kind.filter(app_label="core", model="duework")
    apps.get_model("auth", "Permission").objects.using(alias).filter(content_type__in=kind).update(
        codename=Replace("codename", Value("duework"), Value("job")),
        name=Replace("name", Value("due work"), Value("job")),
    )
    kind.update(app_label="jobs", model="job")


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("core", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [migrations.RunPython(take_over)]
