"""Questions about a product, which staff answer."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.accounts.models import User
from shop.core.errors import Invalid, NotFound
from shop.core.rates import RateLimit
from shop.core.site_url import absolute_url
from shop.jobs import mail
from shop.reviews import products
from shop.reviews.models import Question
from shop.sales.models import Synonyms
from shop.sales.search import passages

ASKED = RateLimit("product-questions", 10)
#: For all askers together, since accounts are free. The dashboard counts every question.
NOTICES = RateLimit("product-question-notices", 20)
#: Each is embedded when it is first searched.
MAX_SEARCHED = 100


def visible(product_id: int, user: User | None = None) -> QuerySet[Question]:
    """The answered ones, and all of this customer's own. Newest first."""
    public = Q(is_hidden=False) & ~Q(answer="")
    return Question.objects.filter(public | Q(user=user) if user else public, product=product_id)


def search(rows: QuerySet[Question], asked: str) -> list[Question]:
    """Those of the newest that bear on what is asked, best first."""
    texts = {row: [(row.text, 2), (row.answer, 1)] for row in rows[:MAX_SEARCHED]}
    return passages.rank(asked, texts, Synonyms.groups())


def find(pk: int, *, lock: bool = False) -> Question:
    rows = Question.objects.select_for_update() if lock else Question.objects.all()
    if question := rows.filter(pk=pk).first():
        return question
    raise NotFound(_("There is no such question. Check its id."))


def unanswered() -> QuerySet[Question]:
    return Question.objects.filter(answer="", is_hidden=False)


@transaction.atomic
def ask(user: User, product_id: int, text: str) -> Question:
    question = Question(user=user, product=products.on_sale(product_id), text=text.strip())
    question.clean_fields(exclude=["user", "product", "answered_by"])
    ASKED.spend(str(user.pk))
    question.save()
    if NOTICES.allows("staff"):
        link = absolute_url(f"/admin/reviews/question/{question.pk}/change/")
        staff.notify(_("A question about %s") % question.product, f"{question.text}\n\n{link}")
    return question


@transaction.atomic
def answer(pk: int, text: str, by: User | None) -> Question:
    """Answer a question, or correct the answer. The asker is emailed each new answer."""
    question = find(pk, lock=True)
    if not (text := text.strip()):
        raise Invalid("required", _("Write the answer."), field="answer")
    if text != question.answer:
        question.answer, question.answered_by = text, by
        question.clean_fields(exclude=["user", "product", "answered_by"])
        question.save()
        context = {
            "question": question.text,
            "answer": text,
            "link": absolute_url(question.product.get_absolute_url()),
        }
        mail.send(
            question.user.email,
            _("Your question about %s") % question.product,
            templates=["question_answered"],
            context=context,
        )
    return question
