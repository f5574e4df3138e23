from chat.admin import conversations, spend

__all__ = ["conversations", "spend"]
