"""Telling other systems, such as a warehouse's, what happens in the shop.

`events` says what happened, `outbox` stores it with its cause, and `sending` sends it. What a
gateway tells the shop comes in through `shop.api.webhooks`.
"""
