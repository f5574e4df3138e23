"""What every app needs: money, errors, idempotency, due work and mail."""
