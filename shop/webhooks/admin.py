import json
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from shop.accounts.models import User
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.badges import badge
from shop.core.errors import Invalid
from shop.webhooks import addresses, services
from shop.webhooks.models import MANAGE, Delivery, EventType, Webhook

LATEST_DELIVERIES = 10


class WebhookForm(forms.ModelForm):
    events = forms.MultipleChoiceField(
        label=_("Send when"),
        choices=lambda: [
            (each.value, f"{each.label} ({each.value})")
            for each in EventType
            if each != EventType.TEST
        ],
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_("Orders and returns carry the buyer's name, email and address."),
    )

    def clean_url(self) -> str:
        try:
            addresses.check(self.cleaned_data["url"])
        except Invalid as refusal:
            raise forms.ValidationError(refusal.message) from None
        return str(self.cleaned_data["url"])


class SecretForm(ActionForm):
    def explain(self) -> list[str]:
        return [gettext("For 24 hours both secrets sign. Give the receiver the new one by then.")]


class SwitchOnForm(ActionForm):
    send_missed = forms.BooleanField(label=_("Send what it missed"), initial=True, required=False)

    def explain(self) -> list[str]:
        count = services.waiting(self.row).count()
        return [ngettext("%s message is waiting.", "%s messages are waiting.", count) % count]


def _test(webhook: Webhook, values: dict[str, Any], by: User) -> list[str]:
    services.send_test(webhook)
    return [gettext("A test is on its way. Reload this page to see the reply.")]


def _replace_secret(webhook: Webhook, values: dict[str, Any], by: User) -> list[str]:
    services.replace_secret(webhook)
    return [gettext("It has a new secret.")]


def _switch_off(webhook: Webhook, values: dict[str, Any], by: User) -> list[str]:
    services.switch_off(webhook, by)
    return [gettext("It is off. What it misses is kept for %s days.") % services.LOG_KEPT.days]


def _switch_on(webhook: Webhook, values: dict[str, Any], by: User) -> list[str]:
    services.switch_on(webhook, send_missed=values["send_missed"])
    return [gettext("It is on.")]


def _resend_all(webhook: Webhook, values: dict[str, Any], by: User) -> list[str]:
    count = services.resend(webhook, services.undelivered(webhook))
    return [ngettext("%s message is on its way.", "%s messages are on their way.", count) % count]


def _resend(delivery: Delivery, values: dict[str, Any], by: User) -> list[str]:
    services.resend(delivery.webhook, Delivery.objects.filter(pk=delivery.pk))
    return [gettext("It is on its way. Reload this page to see the reply.")]


def _may_manage(_admin: object, request: HttpRequest, obj: Any = None) -> bool:
    return request.user.has_perm(MANAGE)


@admin.register(Webhook)
class WebhookAdmin(ShopAdmin):
    form = WebhookForm
    fields = ["name", "url", "events"]
    list_display = ["name", "sends_to", "standing", "waiting"]
    list_before_template = "admin/webhooks/intro.html"
    change_form_outer_before_template = "admin/webhooks/webhook.html"
    row_actions = [
        RowAction("test", _("Send a test"), MANAGE, _test, when=lambda row: row.is_on),
        RowAction(
            "resend",
            _("Resend what was not delivered"),
            MANAGE,
            _resend_all,
            when=lambda row: row.is_on and services.undelivered(row).exists(),
        ),
        RowAction(
            "on", _("Switch on"), MANAGE, _switch_on, SwitchOnForm, when=lambda row: not row.is_on
        ),
        RowAction("secret", _("Replace the secret"), MANAGE, _replace_secret, SecretForm),
        RowAction(
            "off", _("Switch off"), MANAGE, _switch_off, when=lambda row: row.is_on, style="danger"
        ),
    ]
    has_view_permission = has_change_permission = has_delete_permission = _may_manage
    has_add_permission = _may_manage

    def get_queryset(self, request: HttpRequest) -> QuerySet[Webhook]:
        waiting = Delivery.objects.filter(webhook=OuterRef("pk"), due__isnull=False)
        counted = waiting.values("webhook").annotate(count=Count("pk")).values("count")
        return Webhook.objects.annotate(waiting_count=Subquery(counted))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Without its log, which can be very long."""
        return [str(each) for each in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        services.save(obj, request.user)

    def response_add(self, request: HttpRequest, obj: Webhook, *args: Any, **kwargs: Any) -> Any:
        """To its own page, for the secret."""
        usual: HttpResponse = super().response_add(request, obj, *args, **kwargs)
        if "_addanother" in request.POST:
            return usual
        return redirect("admin:webhooks_webhook_change", obj.pk)

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> Any:
        if webhook := kwargs.get("obj"):
            latest = webhook.deliveries.defer("body").order_by("-pk")[:LATEST_DELIVERIES]
            context["latest"] = [(each, standing_of(each), reply_to(each)) for each in latest]
            context["standing"] = self.standing(webhook)
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("sends to"))
    def sends_to(self, webhook: Webhook) -> str:
        return webhook.host

    @admin.display(description=_("status"))
    def standing(self, webhook: Webhook) -> str:
        if not webhook.is_on:
            return badge("blocked", _("Off"))
        return badge("delayed", _("Failing")) if webhook.failures else badge("running", _("On"))

    @admin.display(description=_("waiting"))
    def waiting(self, webhook: Any) -> int:
        return webhook.waiting_count or 0


@admin.display(description=_("status"))
def standing_of(delivery: Delivery) -> str:
    return badge(delivery.status, delivery.get_status_display())


@admin.display(description=_("reply"))
def reply_to(delivery: Delivery) -> str:
    return truncatechars(f"{delivery.reply_status or ''} {delivery.reply}".strip(), 40)


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, ShopAdmin):
    list_display = ["type", "about", "webhook", standing_of, "created", reply_to]
    list_filter = ["webhook", "status", "event"]
    search_fields = ["key"]
    search_help_text = _("An order's number, or a webhook-id")
    ordering = ["-pk"]
    page = "admin/webhooks/delivery.html"
    row_actions = [
        RowAction("resend", _("Resend"), MANAGE, _resend, when=lambda row: row.webhook.is_on)
    ]
    has_view_permission = _may_manage

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        return Delivery.objects.select_related("webhook").defer("body")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Delivery], search_term: str
    ) -> Any:
        words = search_term.strip().removeprefix("#")
        if words.isdecimal() and len(words) < 19:
            return queryset.filter(order=int(words)), False
        return queryset.filter(key=words) if words else queryset, False

    def page_context(self, request: HttpRequest, row: Delivery) -> dict[str, Any]:
        body = row.body and json.dumps(json.loads(row.body), indent=2, ensure_ascii=False)
        return {"body": body, "standing": standing_of(row), "about": self.about(row)}

    @admin.display(description=_("event"))
    def type(self, delivery: Delivery) -> str:
        return delivery.event

    @admin.display(description=_("about"))
    def about(self, delivery: Delivery) -> str:
        if delivery.order:
            return gettext("Order %s") % delivery.order
        return gettext("Product %s") % delivery.product if delivery.product else ""
