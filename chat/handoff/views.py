"""The API operation that hands a chat to staff."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from chat import conversations
from chat.budgets import rates
from chat.core import visitors
from chat.core.errors import NotFound, TooFast
from chat.core.visitors import Visitor
from chat.handoff import requests
from chat.handoff.phrases import EXAMPLES
from chat.models import Conversation


class HandoffSerializer(serializers.Serializer):
    summary = serializers.CharField(
        max_length=1000,
        required=False,
        allow_blank=True,
        write_only=True,
        label="What is it about?",
        help_text="What staff should know.",
    )
    status = serializers.CharField(source="get_handler_display", read_only=True)
    staff_online = serializers.SerializerMethodField()

    def get_staff_online(self, conversation: Conversation) -> bool:
        return requests.is_attended()


class MayWrite(BasePermission):
    message = gettext_lazy("These credentials are read-only.")

    def has_permission(self, request: Request, view: APIView) -> bool:
        return not visitors.is_read_only(request)


class HandoffView(APIView):
    permission_classes = [MayWrite]

    @extend_schema(
        operation_id="handoff_create",
        summary="Talk to a person",
        description="Hand this chat to staff, when the user asks for a person or no tool can help.",
        tags=["handoff"],
        request=HandoffSerializer,
        # Declared so that a retry is known to be safe: asking twice changes nothing more.
        parameters=[OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER)],
        responses={200: HandoffSerializer, "4XX": OpenApiResponse(dict, "Refused.")},
        extensions={
            "x-agent": {
                "effect": "confirm",
                "pinned": True,
                "approve": "Ask for staff",
                "card": "handoff",
                "text": "summary",
                "photos": True,
                "examples": EXAMPLES,
            }
        },
    )
    def post(self, request: Request) -> Response:
        visitor = Visitor.of(request)
        if visitor.user is None:
            # DRF checks CSRF only for those who are signed in.
            SessionAuthentication().enforce_csrf(request)
        form = HandoffSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        conversation = _current(visitor, request.headers.get(conversations.HEADER))
        if conversation.handler == Conversation.Handler.CLERK:
            try:
                rates.count_handoff(visitor)
            except TooFast as refusal:
                raise exceptions.Throttled(detail=str(refusal)) from None
            summary = form.validated_data.get("summary", "")
            requests.ask_for_staff(request, conversation, summary)
        return Response(HandoffSerializer(conversation).data)


def _current(visitor: Visitor, named: str | None) -> Conversation:
    """The conversation that the call came from or, over plain HTTP, the caller's latest."""
    own = conversations.owned_by(visitor).filter(for_staff=False).order_by("-updated")
    try:
        return conversations.find(visitor, named or own.values_list("pk", flat=True).first())
    except NotFound:
        raise exceptions.NotFound(_("You have no chat to hand over. Start one first.")) from None
