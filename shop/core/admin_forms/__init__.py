"""What makes an admin form safe to send: it acts once, loses nothing and overwrites nothing."""
