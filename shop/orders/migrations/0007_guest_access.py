from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("orders", "0006_holds")]

    operations = [migrations.RenameModel("Pass", "GuestAccess")]
