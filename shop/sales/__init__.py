"""What is on sale: products, variants, categories, stock, sale prices and search."""
