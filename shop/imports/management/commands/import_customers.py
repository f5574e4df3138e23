from shop.imports.command import ImportCommand
from shop.imports.customers import Customers


class Command(ImportCommand):
    help = "Import customers, addresses and marketing consent from Shopify's CSV export."
    importer = Customers
