"""Rows that staff edit field by field. The model's own validation is the rule, as in the admin."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError, models, transaction
from django.db.models import Model, ProtectedError, QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.settings import api_settings

from shop.core.errors import Invalid, NotFound, ShopError
from shop.core.fields import MoneyField
from shop.core.serializers import Id, Money

Row = TypeVar("Row", bound=Model)


class Moment(serializers.DateTimeField):
    """A time that can be stored and shown in any time zone."""

    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        if not 1970 <= moment.year < 3000:
            raise serializers.ValidationError(_("Give a date between 1970 and 2999."))
        return moment


class Ids(serializers.ListField):
    """The rows of a many-to-many field."""

    child = Id()

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"required": False, "max_length": 1000, **kwargs})

    def to_representation(self, data: Any) -> list[int]:
        return [row.pk for row in data.all()]


class RecordSerializer(serializers.ModelSerializer):
    """Takes types, lengths and help from the model, and leaves the rules to `store`."""

    serializer_field_mapping = serializers.ModelSerializer.serializer_field_mapping | {
        MoneyField: Money,
        models.DateTimeField: Moment,
    }

    def build_standard_field(self, field_name: str, model_field: Any) -> Any:
        kind, options = super().build_standard_field(field_name, model_field)
        options.pop("validators", None)
        if isinstance(model_field, models.IntegerField):
            # A column's range differs from one database to the next, and says nothing.
            options.pop("max_value", None)
        if kind is Money:
            options.pop("min_value", None)
        return kind, options

    def get_validators(self) -> list[Any]:
        return []


def text_filter(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        label="Search", required=False, allow_blank=True, max_length=254, help_text=help_text
    )


def find(rows: QuerySet[Row], pk: int) -> Row:
    if row := rows.filter(pk=pk).first():
        return row
    names = {"thing": rows.model._meta.verbose_name}
    raise NotFound(_("No %(thing)s has that id. Look it up in the list.") % names)


def locked(model: type[Row], pk: int) -> Row:
    return find(model._default_manager.select_for_update(no_key=True), pk)


def store(row: Row, values: Mapping[str, Any]) -> Row:
    """Set these fields and save, if the model finds the whole row valid."""
    many = {field.name: field for field in row._meta.many_to_many if field.name in values}
    for name, value in values.items():
        if name in many:
            _require_rows(many[name].related_model, value, name)
        else:
            setattr(row, name, value)
    try:
        row.full_clean(exclude=[field.name for field in row._meta.fields if not field.editable])
        with transaction.atomic():
            row.save()
    except ValidationError as error:
        if whole := error.error_dict.pop(NON_FIELD_ERRORS, None):
            error.error_dict[api_settings.NON_FIELD_ERRORS_KEY] = whole
        raise
    except IntegrityError:
        raise ShopError("conflict", _("Someone has just saved one like it. Look again.")) from None
    for name in many:
        getattr(row, name).set(values[name])
    return row


def remove(model: type[Model], pk: int) -> None:
    try:
        locked(model, pk).delete()
    except ProtectedError:
        raise ShopError("in_use", _("Orders refer to it. Turn it off instead.")) from None


def _require_rows(model: Any, ids: list[int], field: str) -> None:
    if missing := set(ids) - set(model.objects.filter(pk__in=ids).values_list("pk", flat=True)):
        names = {"thing": model._meta.verbose_name, "id": min(missing)}
        raise Invalid("unknown_id", _("No %(thing)s has the id %(id)s.") % names, field=field)
