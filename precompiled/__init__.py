"""ORM statements that are turned into SQL once, for those that run on every request or turn.

Django takes about ten times as long to write a simple statement as SQLite takes to run it.

    @precompiled.select
    def _unexpired(key: str, now: datetime) -> QuerySet[Session]:
        return Session.objects.filter(session_key=key, expire_date__gt=now)

    _unexpired(key, timezone.now())  # a list, read from the database on every call

The function runs once, with a placeholder for each argument. So whatever changes, such as the time
or a setting, must be an argument. None, True and False reach it as they are, and it may branch on
those alone. A tuple reaches it as a tuple of placeholders, for `__in`.
"""

from precompiled.statements import Changes, select, update

__all__ = ["Changes", "select", "update"]
