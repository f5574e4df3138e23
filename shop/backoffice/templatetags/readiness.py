from django import template
from django.conf import settings

from shop.jobs import mail

register = template.Library()


@register.simple_tag
def mail_is_missing() -> bool:
    """The demo prints its email on purpose."""
    return not (settings.SHOP_DEMO or mail.is_set_up())
