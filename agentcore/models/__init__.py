"""Talking to a model: `model` drives; `chat`, `responses` and `messages` are the wire formats."""
