"""The clerk's report. It is not in `shop.api`, which does not know the clerk."""

from typing import Any

from rest_framework import serializers

from shop.api.endpoints import operation
from shop.api.staff.reports import Report, ReportSerializer, TopQuery
from shop.backoffice import earnings, open_questions
from shop.core.serializers import Money


class ChannelSalesSerializer(serializers.Serializer):
    orders = serializers.IntegerField()
    net = Money(help_text="Invoices less credit notes, without tax.")


class ChannelSerializer(ChannelSalesSerializer):
    channel = serializers.CharField(help_text="chat, helped, page, api, mcp, staff or unknown.")
    title = serializers.CharField()


class UnansweredSerializer(serializers.Serializer):
    question = serializers.CharField()
    asked = serializers.IntegerField(help_text="In how many conversations.")
    thumbs_down = serializers.IntegerField()
    url = serializers.SerializerMethodField(help_text="Where to answer it in a policy.")

    def get_url(self, gap: Any) -> str:
        return open_questions.url(gap.key)


class ClerkReportSerializer(ReportSerializer):
    in_chat = ChannelSalesSerializer(allow_null=True, help_text="Orders placed in the chat.")
    helped = ChannelSalesSerializer(allow_null=True, help_text="Within a day of an answer.")
    channels = ChannelSerializer(many=True, allow_null=True)
    cost = serializers.DecimalField(None, 4, allow_null=True, help_text="Null with no prices.")
    cost_currency = serializers.CharField()
    conversations = serializers.IntegerField()
    solved = serializers.IntegerField(help_text="Without staff.")
    handed_over = serializers.IntegerField()
    thumbs_up = serializers.IntegerField()
    thumbs_down = serializers.IntegerField()
    unanswered = UnansweredSerializer(many=True, allow_null=True)


class ClerkReport(Report):
    @operation(
        "staff_reports_clerk",
        "What the clerk earns",
        access="chat.view_day",
        query=TopQuery,
        response=ClerkReportSerializer,
        card="clerk_report",
        omit=["url", "title"],
        examples=[
            "how much did the chat assistant sell?",
            "is the clerk worth what it costs?",
            "which questions could the bot not answer?",
            "how many chats were solved without staff",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The chat's revenue and cost in a period, conversations solved, and unanswered questions.
        A part that you may not see is null."""
        found = earnings.of(self.period, self.user, self.query["limit"])
        parts = ("in_chat", "helped", "channels", "cost", "cost_currency", "unanswered")
        return self.report(**vars(found.tally), **{name: getattr(found, name) for name in parts})
