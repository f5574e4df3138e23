from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("orders", "0008_deadlines_for_differences")]

    operations = [migrations.RenameModel("Pass", "GuestAccess")]
