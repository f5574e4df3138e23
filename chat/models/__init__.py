from chat.models.approval import Approval
from chat.models.conversation import Conversation, Entry, Memory
from chat.models.fields import ExactJSONField
from chat.models.spend import Spend

__all__ = [
    "Approval",
    "Conversation",
    "Entry",
    "ExactJSONField",
    "Memory",
    "Spend",
]
