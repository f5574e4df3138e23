"""ORM statements that are turned into SQL once, for those that run on every request or turn.

Django takes about ten times as long to write a simple statement as SQLite takes to run it.

    @precompiled.select
    def _unexpired(key: str, now: datetime) -> QuerySet[Session]:
        return Session.objects.filter(session_key=key, expire_date__gt=now)

    _unexpired(key, timezone.now())  # a list, read from the database on every call

The function runs once for each shape of arguments, with a placeholder for each value. So whatever
changes, such as the time or a setting, must be an argument. None, booleans, enums and ranges are
part of the shape, as are the lengths of tuples, named or not. It may branch only on those.
"""

from precompiled.statements import Changes, select, update

__all__ = ["Changes", "select", "update"]
