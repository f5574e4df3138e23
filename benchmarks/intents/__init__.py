"""How often guided mode gives a fitting answer to other people's messages."""
