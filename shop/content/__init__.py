"""What the shop says in its own words: its home page, menus, pages, policies and look."""
