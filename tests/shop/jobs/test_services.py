from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from shop.jobs import mail
from shop.jobs import services as jobs
from shop.jobs.models import Job

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]
runs = []


@pytest.fixture(autouse=True)
def no_runs():
    runs.clear()


def fail_at_first(times):
    runs.append("ran")
    if len(runs) <= times:
        raise ConnectionError("down")


def sweep_meanwhile():
    runs.append(jobs.sweep())


def test_work_is_dropped_with_the_cause_that_did_not_commit(later, mailoutbox):
    with transaction.atomic():
        mail.send("a@example.com", "Hello", "Text")
        transaction.set_rollback(True)
    later()
    assert mailoutbox == []


def test_work_waits_for_its_time(later):
    jobs.schedule(fail_at_first, 0, at=timezone.now() + timedelta(hours=1))
    later(minutes=59)
    assert runs == []
    later(minutes=2)
    assert runs == ["ran"]


def test_work_that_fails_is_kept_with_its_error_and_tried_until_it_succeeds(later):
    jobs.schedule(fail_at_first, 2)
    later()
    assert "down" in Job.objects.get().last_error
    later()
    later()
    assert len(runs) == 3
    assert not Job.objects.exists()


def test_a_second_sweep_leaves_running_work_alone():
    jobs.schedule(sweep_meanwhile)
    jobs.sweep()
    assert runs == [0]


def test_the_sweep_takes_over_work_whose_process_died_after_the_commit(later):
    jobs.run_on_commit(fail_at_first, 0)  # the test's transaction never commits
    later()
    assert runs == ["ran"]


def test_a_line_break_in_a_subject_stays_text(later, mailoutbox):
    mail.send("a@example.com", "Hello\nBcc: b@example.com", "Text")
    later()
    assert mailoutbox[0].subject == "Shopclerk: Hello Bcc: b@example.com"
    assert mailoutbox[0].recipients() == ["a@example.com"]
