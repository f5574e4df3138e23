from chat.admin import clerk, conversations, spend, traces

__all__ = ["clerk", "conversations", "spend", "traces"]
