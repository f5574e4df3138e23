import pytest

from shop.core.errors import ShopError
from shop.jobs import services as jobs
from shop.reviews import questions
from shop.reviews.models import Question
from tests.shop import factories as make

pytestmark = pytest.mark.django_db


@pytest.fixture
def asked():
    return questions.ask(make.customer(), make.variant().product_id, "Does it shrink?")


def seen_by(client, question):
    listed = client.get(f"/api/v1/products/{question.product_id}/questions/").json()
    return [(each["text"], each["answer"]) for each in listed["results"]]


def test_a_question_is_its_askers_alone_until_it_is_answered(api, asked):
    assert seen_by(api(asked.user), asked) == [("Does it shrink?", "")]
    assert seen_by(api(), asked) == seen_by(api(make.customer()), asked) == []

    questions.answer(asked.pk, "No.", None)
    assert seen_by(api(), asked) == [("Does it shrink?", "No.")]


def test_a_hidden_question_stays_private_once_answered(api, asked):
    Question.objects.update(is_hidden=True)
    questions.answer(asked.pk, "No.", None)

    assert seen_by(api(), asked) == []
    assert seen_by(api(asked.user), asked) == [("Does it shrink?", "No.")]


def test_staff_hear_of_a_question_and_the_asker_of_each_new_answer(asked, mailoutbox):
    owner = make.owner()
    for answer in ("No.", "No.", "A little."):
        questions.answer(asked.pk, answer, owner)
    jobs.sweep()

    assert [each.to[0] for each in mailoutbox] == [owner.email, *[asked.user.email] * 2]
    assert "A little." in mailoutbox[-1].body


def test_one_customer_cannot_flood_the_staff_with_questions(asked):
    for _ in range(questions.ASKED.times - 1):
        questions.ask(asked.user, asked.product_id, "And?")
    with pytest.raises(ShopError, match="too many"):
        questions.ask(asked.user, asked.product_id, "And?")
