import django.db.models.expressions
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0001_initial"),
        ("sales", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="order",
            options={
                "ordering": ["-pk"],
                "permissions": [
                    ("fulfil_order", "Can prepare and ship an order"),
                    ("refund_order", "Can cancel and refund an order"),
                    ("export_order", "Can export orders and invoices"),
                ],
            },
        ),
        migrations.RemoveConstraint(
            model_name="orderline",
            name="each_unit_is_in_one_place",
        ),
        migrations.AddField(
            model_name="event",
            name="staff_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="order",
            name="outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("returning", "Being returned"),
                    ("returned", "Returned"),
                    ("refunding", "Being refunded"),
                    ("refunded", "Refunded"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="orderline",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "quantity__gte",
                        django.db.models.expressions.CombinedExpression(
                            models.F("cancelled"), "+", models.F("shipped")
                        ),
                    ),
                    (
                        "restocked__lte",
                        django.db.models.expressions.CombinedExpression(
                            django.db.models.expressions.CombinedExpression(
                                models.F("cancelled"), "+", models.F("returning")
                            ),
                            "+",
                            models.F("returned"),
                        ),
                    ),
                    (
                        "shipped__gte",
                        django.db.models.expressions.CombinedExpression(
                            models.F("returning"), "+", models.F("returned")
                        ),
                    ),
                ),
                name="each_unit_is_in_one_place",
            ),
        ),
    ]
