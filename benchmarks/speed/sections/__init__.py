"""What is compared with what. Each section is a function that yields rows of the table."""
