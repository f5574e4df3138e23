from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("orders", "0010_fees_and_metadata")]

    operations = [
        migrations.RenameModel("Takings", "DailyTotal"),
        migrations.AlterModelOptions("dailytotal", {"default_permissions": ()}),
    ]
