"""What every app needs: money, errors, idempotency, and the base of its admin pages."""
