"""Make the tables, two customers and three products."""

import django
from django.apps import apps
from django.core.management import call_command

django.setup()
call_command("migrate", verbosity=0)
model = apps.get_model

for name in ("ann", "bob"):
    model("auth.User").objects.create_user(name, f"{name}@example.com", "secret")
books = model("catalogue.ProductClass").objects.create(name="Books")
partner = model("partner.Partner").objects.create(name="Warehouse")
for title in ("Emma", "Middlemarch", "Walden"):
    product = books.products.create(title=title, upc=title)
    product.stockrecords.create(partner=partner, partner_sku=title, price="12.50", num_in_stock=5)
