from shop.sales.admin import catalogue, imports, pictures, synonyms

__all__ = ["catalogue", "imports", "pictures", "synonyms"]
