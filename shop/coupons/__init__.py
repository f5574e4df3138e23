"""Coupons, who has claimed them, and their limits."""
