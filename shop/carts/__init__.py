"""What a customer or a guest means to buy."""
