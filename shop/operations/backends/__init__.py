"""What Django and Channels plug in: each one outlasts an outage of the server behind it."""
