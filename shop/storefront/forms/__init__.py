"""What the pages ask for. The services decide whether it can be done."""
