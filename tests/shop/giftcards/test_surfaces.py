"""The same rules, through the pages, the API and the admin."""

from django.test import Client

from shop.accounts.shopper import Shopper
from shop.giftcards import services
from shop.giftcards.models import GiftCard
from shop.orders.models import Order
from tests.shop import factories as make
from tests.shop.giftcards.cards import GUEST, emailed_codes, issued, left_on, on_sale, spend
from tests.shop.staff import in_role, member
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import balance, refused

STAFF = "/api/v1/staff/gift-cards"


def test_a_guest_pays_by_api_and_sees_only_the_codes_ending(api):
    guest, card = api(), issued()
    guest.post("/api/v1/cart/items/", {"variant": make.variant("20.00").pk})
    cart = guest.post("/api/v1/cart/coupons/", {"codes": [card.code.lower()]}).json()
    assert cart["gift_cards"] == [{"ending": card.ending, "pays": "20.00", "left": "10.00"}]
    assert (cart["discount"], cart["total"]) == ("0.00", "20.00")
    order = guest.post("/api/v1/orders/", {"payment": "gift_card", **GUEST})
    assert (order.json()["status"], card.code in order.text) == ("confirmed", False)
    left = guest.post("/api/v1/gift-cards/balance/", {"code": card.code}).json()
    assert left == {"ending": card.ending, "balance": "10.00", "currency": "USD", "problem": ""}


def test_an_order_by_api_names_its_recipient(api):
    buyer = api(make.customer())
    buyer.post("/api/v1/cart/items/", {"variant": on_sale().pk})
    order = buyer.post("/api/v1/orders/", {"payment": "deposit", "gift_to": {"email": "k@x.org"}})
    assert order.json()["gift_to"]["email"] == GiftCard.objects.get().email == "k@x.org"


def test_a_preview_of_redeeming_moves_nothing(api):
    user, card = make.customer("0"), issued()
    preview = api(user).post("/api/v1/gift-cards/redeem/preview/", {"code": card.code})
    assert ("$30.00" in preview.json()["steps"][0], left_on(card)) == (True, "30.00")
    api(user).post("/api/v1/gift-cards/redeem/", {"code": card.code})
    assert balance(user) == "30.00"


def test_staff_issue_find_send_and_disable_and_never_see_a_code(api):
    staff = api(in_role("Accountant"))
    body, once = {"amount": "25", "email": "kim@example.com"}, {"Idempotency-Key": "1"}
    answers = [staff.post(f"{STAFF}/issue/", body, headers=once) for _ in range(2)]
    card = GiftCard.objects.get()
    answers.append(found := staff.get(f"{STAFF}/", {"q": card.ending.lower()}))
    assert (found.json()["owed"], len(found.json()["results"])) == ("25.00", 1)
    answers += [staff.post(f"{STAFF}/{card.pk}/{verb}/", {}) for verb in ("send", "disable")]
    answers.append(whole := staff.get(f"{STAFF}/{card.pk}/"))
    assert [each["note"] for each in whole.json()["moves"]] == ["Disabled", "Sent again.", ""]
    assert not any(code[:9] in each.text for each in answers for code in emailed_codes())


def test_sending_again_keeps_the_old_code_unless_the_address_changes():
    card, support = issued(), in_role("Support")
    services.send_again(card.pk, support)
    assert [services.find(Shopper(), each).card for each in emailed_codes()] == [card, card]
    with refused("not_allowed"):
        services.send_again(card.pk, support, "me@example.com")
    services.send_again(card.pk, make.owner(), "right@example.com")
    *old, new = emailed_codes()
    for each in old:
        with refused("not_found"):
            services.find(Shopper(), each)
    assert services.find(Shopper(), new).card.email == "right@example.com"


def test_the_admin_issues_a_card_only_with_its_own_permission():
    client, form = Client(), {"value": "25", "email": "kim@example.com", "once": "1"}
    client.force_login(member(services.VIEW, services.MANAGE))
    assert client.post("/admin/giftcards/giftcard/add/", form).status_code == 403
    client.force_login(member(services.VIEW, services.ISSUE))
    assert "above zero" in client.post("/admin/giftcards/giftcard/add/", form | {"value": "0"}).text
    page = client.post("/admin/giftcards/giftcard/add/", form, follow=True)
    assert "You owe $25.00" in page.text and emailed_codes()[0] not in page.text
    order = spend(emailed_codes()[0])
    page = client.get(f"/admin/giftcards/giftcard/{GiftCard.objects.get().pk}/change/")
    assert f"Spent: {order}" in page.text


def test_with_no_script_a_guest_pays_a_part_then_all_through_the_one_box():
    guest, small, large = Visitor(), issued("30.00"), issued("100.00")
    guest.add(make.variant("50.00"))
    guest.press(guest.open("/cart/"), "Apply", code=small.code.replace("-", " "))
    details = make.ADDRESS | {"email": "guest@example.com"}
    page = guest.press(guest.open("/checkout/"), "Review order", **details)
    page.button("Place order and pay $20.00")
    page = guest.press(page, "Apply", code=large.code)
    assert "$80.00 stays on it" in page.text and large.code not in page.html
    page = guest.press(page, f"Remove gift card ending {small.ending}")
    guest.press(page, "Place order and pay by gift card")
    assert Order.objects.get().status == "confirmed"
    assert (left_on(small), left_on(large)) == ("30.00", "50.00")


def test_an_invoice_keeps_gift_cards_out_of_the_net_and_the_taxed_sums():
    make.tax("10")
    buyer = Visitor(make.customer())
    order = make.order(buyer.user, {on_sale("50.00"): 1, make.variant("20.00"): 1})
    said = buyer.open(order.documents.get().get_absolute_url()).text.replace(" ", "")
    assert "afterdiscounts$20.00" in said and "whentheyarespent$50.00" in said
    assert "on$20.00$2.00" in said and "on$50.00" not in said


def test_a_customer_checks_a_card_and_adds_it_to_the_deposit():
    buyer, card = Visitor(make.customer("0")), issued()
    page = buyer.press(buyer.open("/gift-cards/"), "Check the balance", code="nonsense")
    assert "don’t know that gift card" in page.fault_at("code")
    page = buyer.press(page, "Check the balance", code=card.code)
    assert "$30.00" in page.text
    assert "We have added $30.00" in buyer.press(page, "Add it all to my deposit").text
