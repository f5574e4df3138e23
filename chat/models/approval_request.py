from django.db import models

from chat.models.conversation import Conversation


class ApprovalRequest(models.Model):
    """A call that an outside assistant asked for over MCP, and that needs its user's approval.

    Its conversation holds the approval, any later card that replaced it, and the result.
    """

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, primary_key=True, related_name="approval_request"
    )
    #: A hash of the user, tool and arguments, for as long as the same call counts as a repeat.
    fingerprint = models.CharField(max_length=64, null=True, unique=True)
