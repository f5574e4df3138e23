"""Only migrations, which stored shops have applied. Its models are in `content` and `reviews`."""
