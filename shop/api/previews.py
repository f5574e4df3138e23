"""What a write would do, in sentences that the server wrote."""

from dataclasses import dataclass

from rest_framework import serializers

from shop.core import preview_etag
from shop.core.serializers import Id


@dataclass(frozen=True)
class Preview:
    steps: list[str]
    order: int | None = None

    @property
    def fingerprint(self) -> str:
        return preview_etag.fingerprint(self.steps)


class PreviewSerializer(serializers.Serializer):
    order = Id(allow_null=True)
    steps = serializers.ListField(child=serializers.CharField())
