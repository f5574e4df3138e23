"""Choosing tools with no model request: `index` ranks, and `offer` decides what a model sees."""
