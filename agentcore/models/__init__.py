"""Talking to a model: `model` drives, `chat` and `responses` are the two wire formats."""
