import pytest

from chat.handoff import inbox
from chat.models import Conversation
from shop.accounts.signals import erasing
from shop.content import contact
from shop.content.models import Page
from shop.core.models import Shop
from tests.shop import factories as make
from tests.shop.storefront.visitor import Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

WORDS = "Do you wax <b>skis</b>?\nMine are old."


def write(visitor, **typed):
    return visitor.press(visitor.open("/pages/contact/"), "Send message", message=WORDS, **typed)


def test_a_message_waits_in_the_inbox_once_and_is_answered_by_email(
    office, settings, mailoutbox, django_capture_on_commit_callbacks
):
    settings.CLERK = {**settings.CLERK, "LIMITS": {"SEEN_SECONDS": 0}}
    guest = Visitor()
    form = guest.open("/pages/contact")
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            sent = guest.press(form, "Send", name="Pat", email="pat@example.com", message=WORDS)
    assert "We have your message" in sent.text
    [waiting], [told] = inbox.queue(), mailoutbox
    assert "Mine are old." in told.body

    page = f"/admin/chat/conversation/{waiting.pk}/change/"
    assert "Pat (guest)" in office.get(page).text and "&lt;b&gt;skis" in office.get(page).text
    with django_capture_on_commit_callbacks(execute=True):
        office.post(page, {"text": "We do, on Saturdays."})
    assert mailoutbox[-1].to == ["pat@example.com"] and "on Saturdays" in mailoutbox[-1].body
    assert inbox.unanswered() == 0
    assert "chat" not in told.subject and "Pat (guest) has sent a message" in told.body
    assert "Mark as done" in office.get(page).text


@pytest.mark.parametrize(
    ("own", "way"), [("hi@shop.example", "reply to this email"), ("", "/pages/contact/")]
)
def test_a_guests_answer_quotes_them_without_links_and_says_how_to_go_on(
    office, mailoutbox, own, way
):
    Shop.objects.filter(pk=Shop.current().pk).update(email=own)
    guest, asked = Visitor(), "Is 1.5 m long? See https://a.example/x or pills.example!"
    guest.press(guest.open("/pages/contact/"), "Send", email="pat@example.com", message=asked)
    [waiting] = inbox.queue()

    office.post(f"/admin/chat/conversation/{waiting.pk}/change/", {"text": "It is."})

    sent = mailoutbox[-1]
    assert "Is 1.5 m long? See […] or […]" in sent.body and way in sent.body
    assert sent.reply_to == ([own] if own else [])
    assert str(waiting.pk) not in sent.body + sent.alternatives[0].content


def test_erasing_an_account_takes_its_name_and_address_off_what_it_sent_as_a_guest():
    user = make.customer()
    write(Visitor(), name="Pat Buyer", email=user.email)

    erasing.send(type(user), user=user)

    assert list(Conversation.objects.values_list("email", "name", "handoff_summary")) == [("",) * 3]


def test_a_customers_message_is_their_accounts_and_the_owners_text_stands_above_the_form():
    Page.objects.create(title="Say hello", handle="contact", body="Ring 555 0100")
    customer = Visitor(make.customer())

    assert "Ring 555 0100" in write(customer).text
    assert inbox.reply_address(Conversation.objects.get(user=customer.user)) == customer.user.email


@pytest.mark.parametrize("fault", [{"email": "pat@"}, {"subject": "Cheap pills"}])
def test_a_refused_message_comes_back_whole_and_can_be_sent(fault):
    guest = Visitor()
    told = write(guest, **{"email": "pat@example.com"} | fault)
    assert not Conversation.objects.exists()

    guest.press(told, "Send message", email="pat@example.com")
    assert Conversation.objects.get().entries.get().frame["text"] == WORDS


def test_new_sessions_do_not_lift_the_limit_and_the_words_stay_in_the_form(later):
    for _ in range(contact.PER_SENDER.times + 1):
        told = write(Visitor(), email="pat@example.com")

    assert Conversation.objects.count() == contact.PER_SENDER.times
    assert (
        "again in an hour" in told.text
        and told.button("Send message")[0].values["message"] == WORDS
    )
