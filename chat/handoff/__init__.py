"""Handing a conversation to the site's staff, and back. docs/clerk/handoff.md describes it."""
