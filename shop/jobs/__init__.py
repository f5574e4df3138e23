"""Work that is stored with its cause, and run later."""
