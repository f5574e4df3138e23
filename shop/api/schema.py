"""How the OpenAPI document is drawn from the endpoints."""

from drf_spectacular.openapi import AutoSchema


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        tag = getattr(self.view, "tag", None)
        return [tag] if tag else super().get_tags()

    def _is_list_view(self, serializer: object = None) -> bool:
        # Each list declares its own envelope.
        return False
