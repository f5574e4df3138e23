"""Conversations for staff to read, and the live inbox in which they answer."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat import conversations
from chat.admin.base import ModelAdmin
from chat.conf import config
from chat.core.errors import Refusal
from chat.display import disclosure
from chat.handoff import drafts, inbox
from chat.models import Conversation

TEMPLATES = "admin/chat/conversation"
QUEUE_SHOWN = 50


@admin.register(Conversation)
class ConversationAdmin(ModelAdmin):
    list_display = ["title", "person", "handler", "for_staff", "updated"]
    list_filter = ["handler", "for_staff"]
    list_select_related = ["user"]
    search_fields = ["title", "email", "name", f"user__{get_user_model().USERNAME_FIELD}"]
    ordering = [F("unanswered_since").asc(nulls_last=True), "-updated"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Conversation]:
        return inbox.readable_by(request.user).exclude(title="")

    @admin.display(description=gettext_lazy("with"))
    def person(self, conversation: Conversation) -> str:
        return conversation.person

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.change_view)
        # The model takes seconds, for which no transaction may stay open.
        draft = transaction.non_atomic_requests(self.admin_site.admin_view(self.draft_view))
        return [
            path("inbox/", view, name="chat_conversation_inbox"),
            path("<uuid:pk>/draft/", draft, name="chat_conversation_draft"),
            *super().get_urls(),
        ]

    def draft_view(self, request: HttpRequest, pk: UUID) -> JsonResponse:
        if request.method != "POST" or not self.has_change_permission(request):
            raise PermissionDenied
        conversation = self.get_object(request, str(pk))
        if conversation is None or disclosure.mode() != "model":
            raise Http404
        try:
            draft = drafts.write(request, conversation, request.POST.get("text", "").strip())
        except Refusal as refusal:
            return JsonResponse({"outcome": str(refusal)})
        outcome = _("The AI wrote this draft. Check it before you send it.")
        return JsonResponse({"draft": draft, "outcome": outcome})

    def change_view(
        self, request: HttpRequest, object_id: str = "", *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """The inbox, with one conversation open if it is named. `?after=SEQ` asks for news."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        conversation = self.get_object(request, object_id) if object_id else None
        if object_id and conversation is None:
            raise Http404
        if self.has_change_permission(request):
            inbox.attend()
        outcome, refused = "", False
        if request.method == "POST":
            if not (conversation and self.has_change_permission(request, conversation)):
                raise PermissionDenied
            try:
                outcome = self._answer(request, conversation)
            except Refusal as refusal:
                outcome, refused = str(refusal), True
        if "after" in request.GET:
            if request.method == "POST":
                return JsonResponse({"outcome": outcome, "refused": refused})
            return self._news(request, conversation)
        if outcome:
            self.message_user(request, outcome, messages.ERROR if refused else messages.SUCCESS)
            if not refused:
                return HttpResponseRedirect(request.path)
        context = {
            **self.admin_site.each_context(request),
            **self._context(request, conversation, after=0),
            "title": str(conversation or _("Inbox")),
            "opts": self.opts,
            "draft": request.POST.get("text", ""),
            "has_model": disclosure.mode() == "model",
            "most": config().limits.message_characters,
        }
        return TemplateResponse(request, f"{TEMPLATES}/inbox.html", context)

    def _context(
        self, request: HttpRequest, conversation: Conversation | None, after: int
    ) -> dict[str, Any]:
        transcript = conversations.transcript(conversation, after) if conversation else []
        held = conversation is not None and conversation.handler != Conversation.Handler.CLERK
        return {
            "queue": inbox.queue().select_related("user", "answered_by")[:QUEUE_SHOWN],
            "unanswered": inbox.unanswered(),
            "conversation": conversation,
            "transcript": transcript,
            "after": transcript[-1]["seq"] if transcript else after,
            "can_answer": held and self.has_change_permission(request, conversation),
            "reply_address": conversation and inbox.reply_address(conversation),
        }

    def _news(self, request: HttpRequest, conversation: Conversation | None) -> JsonResponse:
        after = request.GET["after"]
        known = int(after) if after.isdecimal() and len(after) < 19 else 0
        context = self._context(request, conversation, known)
        parts = ["queue", "entries", "facts"] if conversation else ["queue"]
        return JsonResponse(
            {key: context[key] for key in ("after", "unanswered", "can_answer")}
            | {part: render_to_string(f"{TEMPLATES}/{part}.html", context) for part in parts}
        )

    def _answer(self, request: HttpRequest, conversation: Conversation) -> str:
        text = request.POST.get("text", "").strip()
        if not (text or "hand_back" in request.POST):
            raise Refusal(_("Write a reply first."))
        # The admin's log outlives a deleted conversation, so it does not get the title's words.
        logged, sentences = Conversation(pk=conversation.pk), []
        if text:
            delivery = inbox.reply(request, conversation, text)
            self.log_change(request, logged, "Replied.")
            emailed = _("They are not looking at the chat, so your reply was emailed.")
            sentences.append(
                {
                    "seen": _("They have seen your reply."),
                    "emailed": _("Your reply was emailed.") if conversation.is_letter else emailed,
                    "kept": _(
                        "They are away, and no email went out. Your reply waits in the chat."
                    ),
                }[delivery]
            )
        if "hand_back" in request.POST:
            if inbox.hand_back(conversation):
                self.log_change(request, logged, "Handed back to the clerk.")
            back = _("The clerk has the conversation again.")
            sentences.append(_("Marked as done.") if conversation.is_letter else back)
        return " ".join(sentences)
