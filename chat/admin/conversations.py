"""Conversations for staff to read and answer."""

from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import admin, messages
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat import conversations, handoff
from chat.admin.base import ModelAdmin
from chat.conf import config
from chat.errors import Refusal
from chat.models import Conversation
from chat.seat import look_again

Handler = Conversation.Handler


@admin.register(Conversation)
class ConversationAdmin(ModelAdmin):
    list_display = ["title", "person", "handler", "for_staff", "updated"]
    list_filter = ["handler", "for_staff"]
    list_select_related = ["user"]
    search_fields = ["title", f"user__{get_user_model().USERNAME_FIELD}"]

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [Case(When(handler=Handler.WAITING, then=0), default=1).asc(), "-updated"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        spoken: QuerySet[Conversation] = super().get_queryset(request).exclude(title="")
        if getattr(request.user, "is_superuser", False):
            return spoken
        # A colleague's staff chat holds what their permissions show, and not the reader's.
        return spoken.filter(for_staff=False) | spoken.filter(user=request.user.pk)

    @admin.display(description=gettext_lazy("with"))
    def person(self, conversation: Conversation) -> str:
        return str(conversation.user or _("A guest"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        conversation = self.get_object(request, object_id)
        if conversation is None:
            raise Http404
        can_answer = self.has_change_permission(request, conversation)
        if request.method == "POST":
            if not can_answer:
                raise PermissionDenied
            try:
                self._answer(request, conversation)
                return HttpResponseRedirect(request.path)
            except Refusal as refusal:
                messages.error(request, str(refusal))
        draft = request.POST.get("text", "")
        context = {
            **self.admin_site.each_context(request),
            "title": str(conversation),
            "opts": self.opts,
            "conversation": conversation,
            "transcript": conversations.transcript(conversation),
            "can_answer": can_answer and (draft or conversation.handler != Handler.CLERK),
            "draft": draft,
            "most": config().limits.message_characters,
        }
        return TemplateResponse(request, "admin/chat/conversation/transcript.html", context)

    def _answer(self, request: HttpRequest, conversation: Conversation) -> None:
        text = request.POST.get("text", "").strip()
        if not (text or "hand_back" in request.POST):
            raise Refusal(_("Write a reply first."))
        if text:
            handoff.reply(conversation, text)
            self.log_change(request, conversation, "Replied.")
        if "hand_back" in request.POST and handoff.hand_back(conversation):
            self.log_change(request, conversation, "Handed back to the clerk.")
        async_to_sync(look_again)(conversation)
