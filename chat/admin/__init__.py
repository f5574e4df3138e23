from chat.admin import clerk, conversations, traces

__all__ = ["clerk", "conversations", "traces"]
