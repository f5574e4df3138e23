from shop.imports.customers import Customers
from shop.imports.importer import register

register(Customers)
