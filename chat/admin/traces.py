"""Traces: a list to find a bad turn in, its timeline, and a case drafted from it."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agentcore.evaluation import fits_a_row, to_csv, to_yaml
from chat.admin.base import RecordAdmin
from chat.budgets import costs
from chat.models import Rating, Trace
from chat.traces import drafting, keeping, timeline

_NAME = get_user_model().USERNAME_FIELD


class Attention(admin.SimpleListFilter):
    title = gettext_lazy("attention")
    parameter_name = "show"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("failed", _("Failed")),
            ("handed_off", _("Handed to staff")),
            ("thumbed_down", _("Thumbed down")),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Trace]) -> QuerySet[Trace]:
        conditions: dict[str | None, Q] = {
            "failed": keeping.failed(),
            "handed_off": Q(handed_off=True),
            "thumbed_down": Q(pk__in=Rating.objects.filter(helpful=False).values("turn")),
        }
        return queryset.filter(conditions.get(self.value(), Q()))


@admin.register(Trace)
class TraceAdmin(RecordAdmin):
    list_display = ["turn", "result", "kind", "person", "started", "time", "tokens", "price"]
    list_filter = [Attention, "kind", "outcome"]
    list_select_related = ["conversation__user", "user"]
    search_fields = ["summary", f"conversation__user__{_NAME}", f"user__{_NAME}"]
    ordering = ["-started"]
    show_full_result_count = False
    list_before_template = "admin/chat/trace/shortcuts.html"

    class Media:
        css = {"all": ["chat/traces.css"]}

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with its conversation, or its account."""
        view = request.resolver_match.url_name if request.resolver_match else None
        return not (view or "").startswith("chat_trace_")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Trace]:
        thumb = Rating.objects.filter(turn=OuterRef("pk")).values("helpful")
        traces = keeping.kept().defer("record").annotate(helpful=Subquery(thumb))
        if getattr(request.user, "is_superuser", False):
            return traces
        # A colleague's staff chat holds what their permissions show, and not the reader's.
        of_customers = Q(conversation=None) | Q(conversation__for_staff=False)
        return traces.filter(of_customers | Q(conversation__user=request.user.pk))

    @admin.display(description=gettext_lazy("turn"))
    def turn(self, trace: Trace) -> str:
        return str(trace)

    @admin.display(description=gettext_lazy("outcome"), ordering="outcome")
    def result(self, trace: Any) -> str:
        marks = [(trace.outcome, trace.get_outcome_display())]
        if trace.handed_off:
            marks.append(("waiting", _("Handed to staff")))
        if trace.helpful is not None:
            marks.append(
                ("done", _("Thumbed up")) if trace.helpful else ("failed", _("Thumbed down"))
            )
        return format_html_join(" ", '<span class="trace-mark trace-mark--{}">{}</span>', marks)

    @admin.display(description=gettext_lazy("with"))
    def person(self, trace: Trace) -> str:
        return str(trace.person or _("A guest"))

    @admin.display(description=gettext_lazy("time"), ordering="seconds")
    def time(self, trace: Trace) -> str:
        return timeline.duration(trace.seconds)

    @admin.display(description=gettext_lazy("cost"), ordering="cost")
    def price(self, trace: Trace) -> str:
        return costs.display(trace.cost) if trace.cost else ""

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        shortcuts = [("", _("All")), *Attention(request, {}, Trace, self).lookup_choices]
        return super().changelist_view(request, {"title": _("Traces"), "shortcuts": shortcuts})

    def get_urls(self) -> list[URLPattern]:
        case = self.admin_site.admin_view(self.case_view)
        return [path("<uuid:pk>/case/", case, name="chat_trace_case"), *super().get_urls()]

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        trace = self._find(request, object_id)
        turn = keeping.turn_of(trace)
        others = keeping.kept().filter(conversation=trace.conversation_id).defer("record")
        others = others.exclude(conversation=None)
        return self._page(
            request,
            trace,
            "timeline",
            turn=turn,
            problem=timeline.problem(turn),
            rows=timeline.rows(trace),
            marks=self.result(trace),
            took=self.time(trace),
            price=self.price(trace),
            earlier=others.filter(started__lt=trace.started).order_by("started").last(),
            later=others.filter(started__gt=trace.started).order_by("started").first(),
        )

    def case_view(self, request: HttpRequest, pk: object) -> HttpResponse:
        trace = self._find(request, str(pk))
        if trace.conversation is None:
            raise Http404
        case = drafting.draft(trace)
        if "download" in request.GET:
            disposition = {"Content-Disposition": 'attachment; filename="case.yaml"'}
            return HttpResponse(to_yaml(case), "application/yaml", headers=disposition)
        row = to_csv(case) if fits_a_row(case) else ""
        return self._page(request, trace, "case", yaml=to_yaml(case), csv=row)

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        raise Http404

    def _find(self, request: HttpRequest, pk: str) -> Trace:
        if not self.has_view_permission(request):
            raise PermissionDenied
        trace: Trace | None = self.get_object(request, pk)
        if trace is None:
            raise Http404
        return trace

    def _page(self, request: HttpRequest, trace: Trace, name: str, **context: Any) -> HttpResponse:
        common = {"title": str(trace), "opts": self.opts, "original": trace, "trace": trace}
        context |= self.admin_site.each_context(request) | common
        return TemplateResponse(request, f"admin/chat/trace/{name}.html", context)
