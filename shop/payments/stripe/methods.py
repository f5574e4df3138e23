"""What a customer chose on Stripe's page, in the words that they know it by."""

import stripe
from django.utils.translation import gettext as _

#: Brands that are not their Stripe names with capitals.
BRANDS = {
    "acss_debit": "Pre-authorized debit",
    "afterpay_clearpay": "Afterpay",
    "au_becs_debit": "BECS Direct Debit",
    "bacs_debit": "Bacs Direct Debit",
    "blik": "BLIK",
    "cashapp": "Cash App Pay",
    "eps": "EPS",
    "ideal": "iDEAL",
    "oxxo": "OXXO",
    "p24": "Przelewy24",
    "paypal": "PayPal",
    "sepa_debit": "SEPA Direct Debit",
    "twint": "TWINT",
    "us_bank_account": "ACH Direct Debit",
    "wechat_pay": "WeChat Pay",
}
#: Where each kind of `next_action` keeps the page with a voucher, bank details or a check.
LINKS = ("hosted_voucher_url", "hosted_instructions_url", "hosted_verification_url", "url")


def label(method: stripe.PaymentMethod | str | None) -> str:
    """Such as "Visa 4242", "Visa 4242 (Apple Pay)" or "SEPA Direct Debit 3000"."""
    if not isinstance(method, stripe.PaymentMethod):
        return ""
    if method.type == "customer_balance":
        return _("Bank transfer through Stripe")
    details = getattr(method, method.type, None)
    name = _name(getattr(details, "brand", None) or method.type)
    words = f"{name} {getattr(details, 'last4', None) or ''}".strip()
    wallet = getattr(getattr(details, "wallet", None), "type", None)
    return f"{words} ({_name(wallet)})" if wallet else words


def instructions(intent: stripe.PaymentIntent) -> str:
    """The address of Stripe's page on what the customer has yet to do, if there is one."""
    action = intent.next_action
    details = action and getattr(action, action.type, None)
    return next(filter(None, (getattr(details, name, None) for name in LINKS)), "")


def _name(code: str) -> str:
    return BRANDS.get(code) or code.replace("_", " ").title()
