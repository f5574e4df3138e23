from shop.imports.command import ImportCommand
from shop.redirects.importing import Redirects


class Command(ImportCommand):
    help = "Import redirects from a CSV file with the columns `Redirect from` and `Redirect to`."
    importer = Redirects
