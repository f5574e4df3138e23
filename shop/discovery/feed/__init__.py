"""The catalogue as Google Merchant Center and shopping assistants read it."""
