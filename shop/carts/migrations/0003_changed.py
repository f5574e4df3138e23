from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("carts", "0002_draft")]

    operations = [migrations.RenameField("cart", "created", "changed")]
