from shop.content.admin import home, look, menus, pages

__all__ = ["home", "look", "menus", "pages"]
