from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ChatConfig(AppConfig):
    name = "chat"
    verbose_name = _("Clerk")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        import_module("chat.core.checks")
        import_module("chat.conversations")  # its receiver claims a guest's chats at sign-in
