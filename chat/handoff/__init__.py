"""Handing a conversation to the site's staff, and back. docs/handoff.md describes it."""
