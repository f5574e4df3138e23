from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0007_uploads")]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="name",
            field=models.CharField(
                blank=True, help_text="What a guest called themselves.", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="is_letter",
            field=models.BooleanField(
                default=False, help_text="From a form, and with staff since."
            ),
        ),
    ]
