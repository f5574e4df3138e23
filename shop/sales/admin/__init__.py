from shop.sales.admin import catalogue, imports, pictures

__all__ = ["catalogue", "imports", "pictures"]
