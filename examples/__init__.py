"""A short program for each source of tools. Run one as `python -m examples.NAME`."""
