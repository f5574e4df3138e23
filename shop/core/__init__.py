"""What every app needs: money, errors and idempotency."""
