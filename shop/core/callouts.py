"""Asking another service in the middle of a write, without holding a lock while it answers.

What to ask is known only once the rows are read, under their locks. So `ask` stops the write, and
`atomic` rolls it back, gets the answer, and runs the write again. If the rows have changed by
then, so has the question, and an answer is never used for anything but what was asked.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection, connections, transaction
from django.utils import translation
from django.utils.translation import gettext as _

from shop.core.errors import Stale

Result = TypeVar("Result")

#: A write asks a few questions. Many more mean that its rows keep changing.
MAX_QUESTIONS = 10
#: One for each call that has yet to return, so that a service that hangs cannot use up the process.
_threads = threading.BoundedSemaphore(100)


@dataclass(frozen=True)
class Callout:
    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]


class Unanswered(RuntimeError):
    def __init__(self, question: Callout) -> None:
        super().__init__(
            "Another service cannot be asked inside a transaction. Open the outermost one with "
            "shop.core.callouts.atomic(work)."
        )
        self.question = question


_answers: ContextVar[dict[Callout, Future[Any]] | None] = ContextVar("answers", default=None)


def ask(function: Callable[..., Result], *arguments: Hashable) -> Result:
    """What the function returns or raises. `TimeoutError` after `SHOP_POLICY_TIMEOUT`."""
    answer: Future[Result] = _answer(Callout(function, arguments))
    return answer.result(timeout=0)


def atomic(work: Callable[[], Result]) -> Result:
    """Run `work` in a transaction. It starts again after each `ask`, so until its last one it
    must change nothing but the database."""
    with remembering():
        for _round in range(MAX_QUESTIONS):
            with transaction.atomic():
                try:
                    return work()
                except Unanswered as stop:
                    transaction.set_rollback(True)
                    question = stop.question
            _answer(question)
    raise Stale("changed", _("The details have changed since you saw them. Check them again."))


@contextmanager
def remembering() -> Iterator[dict[Callout, Future[Any]]]:
    """Within this, each question is asked once."""
    outer = _answers.get()
    token = _answers.set(answers := {} if outer is None else outer)
    try:
        yield answers
    finally:
        _answers.reset(token)


def _answer(question: Callout) -> Future[Any]:
    with remembering() as answers:
        if question not in answers:
            if _in_transaction():
                raise Unanswered(question)
            answers[question] = _call(question)
        return answers[question]


def _in_transaction() -> bool:
    """Not counting the one around a test, which only `durable` tells from the others."""
    if connection.in_atomic_block:
        try:
            with transaction.atomic(durable=True):
                pass
        except RuntimeError:
            return True
    return False


def _call(question: Callout) -> Future[Any]:
    """In a thread, since a call that hangs can only be left behind."""
    answer: Future[Any] = Future()
    language = translation.get_language()

    def run() -> None:
        try:
            with translation.override(language):
                answer.set_result(question.function(*question.arguments))
        except Exception as error:
            answer.set_exception(error)
        finally:
            _threads.release()
            connections.close_all()

    if _threads.acquire(blocking=False):
        threading.Thread(target=run, daemon=True).start()
        wait([answer], settings.SHOP_POLICY_TIMEOUT.total_seconds())
    else:
        answer.set_exception(TimeoutError("Too many calls have not returned. Give them a timeout."))
    return answer
