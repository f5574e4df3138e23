from shop.sales.admin import catalogue, imports, pictures, stock_alerts, synonyms, timed_sales

__all__ = ["catalogue", "imports", "pictures", "stock_alerts", "synonyms", "timed_sales"]
