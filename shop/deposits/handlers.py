from shop.deposits import services
from shop.payments import purposes

purposes.registry[services.TOP_UP] = purposes.Purpose(
    lock=services.lock,
    settled=services.top_up_settled,
    refunded_outside=services.top_up_refunded,
    disputed=services.top_up_disputed,
    outlook=services.top_up_outlook,
)
