"""From a message, and what is on screen, to a call: with no model request."""
