"""What is done to an account is told to its owner."""

import pytest

from shop.deposits import services as deposits
from tests.shop import factories as make

pytestmark = pytest.mark.django_db


def test_a_new_password_is_told_by_email(client, later, mailoutbox):
    user, new = make.customer(), "a-quite-new-secret"
    user.set_password("the-old-secret")
    user.save()
    client.force_login(user)
    typed = {"oldpassword": "the-old-secret", "password1": new, "password2": new}
    client.post("/accounts/password/change/", typed)
    later()

    [sent] = mailoutbox
    assert sent.to == [user.email] and "password was changed" in sent.subject
    assert "/accounts/password/reset/" in sent.body and new not in sent.body


@pytest.mark.parametrize(("amount", "said"), [(500, "added $5.00"), (-500, "taken out $5.00")])
def test_an_adjusted_deposit_is_told_with_its_reason(later, mailoutbox, amount, said):
    user = make.customer(deposit="20.00")
    deposits.adjust(user, amount, "A late parcel", make.owner())
    later()

    [sent] = mailoutbox
    assert sent.to == [user.email] and said in sent.body and "A late parcel" in sent.body
