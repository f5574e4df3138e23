from playwright.sync_api import expect

from chat.models import Conversation, Photo
from shop.demo import store
from tests.journeys.steps import approve, open_chat, press
from tests.scripted_model import call
from tests.shop.core.test_photos import shot


def test_a_phones_photo_reaches_the_model_and_staff_who_send_an_edited_draft(phone, visit, model):
    model.script(call("handoff_create", summary="A torn seam"), "Sorry about the seam. [When?]")
    page = phone()
    widget = open_chat(page)
    with page.expect_file_chooser() as choosing:
        press(widget, "Add a photo")
    choosing.value.set_files({"name": "IMG_1.HEIC", "mimeType": "", "buffer": shot("HEIF")})
    widget.get_by_label("Message", exact=True).fill("It came like this")
    # While the photo is still on its way.
    press(widget, "Send")
    shown = widget.locator(".clerk-log").get_by_alt_text("Your photo")
    expect(shown).to_have_js_property("naturalHeight", 400)
    approve(widget)
    expect(widget).to_contain_text("Waiting for our staff")
    assert Photo.objects.get().is_sent

    conversation = Conversation.objects.get(handler="waiting")
    desk = visit(store.OWNER, f"/admin/chat/conversation/{conversation.pk}/change/")
    expect(desk.get_by_alt_text("Their photo")).to_have_js_property("naturalHeight", 400)
    press(desk, "Draft a reply")
    expect(desk.get_by_label("Your reply")).to_have_value("Sorry about the seam. [When?]")
    assert [len(request.pictures) for request in model.requests] == [1, 1]
    desk.get_by_label("Your reply").fill("Sorry about the seam. A new one goes today.")
    press(desk, "Send reply")
    expect(widget.locator(".clerk-bubble--staff")).to_contain_text("A new one goes today.")
    expect(widget).not_to_contain_text("[When?]")
