from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0002_return_address"), ("jobs", "0002_take_over_due_work")]

    operations = [migrations.DeleteModel("DueWork")]
