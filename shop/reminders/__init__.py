"""One reminder of a checkout that was left unfinished."""
