from chat.models.approval import Approval
from chat.models.approval_request import ApprovalRequest
from chat.models.clerk import Alert, Clerk, Day
from chat.models.conversation import Conversation, Entry, Memory
from chat.models.fields import ExactJSONField
from chat.models.outcome import OpenQuestion, Outcome
from chat.models.photo import Photo
from chat.models.rating import Rating
from chat.models.spend import Reservation, Spend
from chat.models.trace import Trace
from chat.models.upload import Upload

__all__ = [
    "Alert",
    "Approval",
    "ApprovalRequest",
    "Clerk",
    "Conversation",
    "Day",
    "Entry",
    "ExactJSONField",
    "Memory",
    "OpenQuestion",
    "Outcome",
    "Photo",
    "Rating",
    "Reservation",
    "Spend",
    "Trace",
    "Upload",
]
