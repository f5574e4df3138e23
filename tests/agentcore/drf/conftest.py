from tests.chat.site.fixtures import person, theatre

__all__ = ["person", "theatre"]
