"""What every part of the chat builds on: the site's tools and model, and who is asking."""
