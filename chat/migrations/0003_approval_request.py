from django.db import migrations, models


def rename_permissions(old, new):
    def rename(apps, schema_editor):
        permissions = apps.get_model("auth", "Permission").objects.using(
            schema_editor.connection.alias
        )
        for action in ("add", "change", "delete", "view"):
            permissions.filter(content_type__app_label="chat", codename=f"{action}_{old}").update(
                codename=f"{action}_{new.replace(' ', '')}", name=f"Can {action} {new}"
            )

    return rename


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("chat", "0002_lapsing_reservations_and_answers"),
    ]

    operations = [
        migrations.RunPython(
            rename_permissions("errand", "approval request"),
            rename_permissions("approvalrequest", "errand"),
        ),
        migrations.RenameModel("Errand", "ApprovalRequest"),
        migrations.AlterField(
            "approvalrequest",
            "conversation",
            models.OneToOneField(
                "chat.conversation",
                models.CASCADE,
                primary_key=True,
                serialize=False,
                related_name="approval_request",
            ),
        ),
    ]
