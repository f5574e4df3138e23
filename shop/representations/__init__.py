"""How the API and the pages show a cart, a payment or an order: the same JSON for both."""
