from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class GiftCardsConfig(AppConfig):
    name = "shop.giftcards"
    verbose_name = _("Gift cards")
