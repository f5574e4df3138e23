"""The tables go to `content` and `reviews`, with their permissions and the admin's history."""

from django.db import migrations

NEW_APP = {"policy": "content", "favourite": "reviews", "question": "reviews", "review": "reviews"}


def hand_over(apps, schema_editor):
    connection = schema_editor.connection
    kinds = apps.get_model("contenttypes", "ContentType").objects.using(connection.alias)
    for model, app in NEW_APP.items():
        kinds.filter(app_label="support", model=model).update(app_label=app)
        # The index for staff's searches is named after its table, and is built anew.
        index = f"support_{model}_trigrams"
        if connection.vendor == "sqlite":
            for event in ("insert", "delete", "update"):
                schema_editor.execute(f"DROP TRIGGER IF EXISTS {index}_{event}")
            schema_editor.execute(f"DROP TABLE IF EXISTS {index}")
        else:
            schema_editor.execute(f"DROP INDEX IF EXISTS {index}")


class Migration(migrations.Migration):
    dependencies = [("contenttypes", "0002_remove_content_type_name"), ("support", "0001_initial")]

    operations = [
        migrations.RunPython(hand_over),
        *(migrations.AlterModelTable(model, f"{app}_{model}") for model, app in NEW_APP.items()),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel(model) for model in NEW_APP]
        ),
    ]
