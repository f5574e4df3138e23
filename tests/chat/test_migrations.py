from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection

from chat.models import ApprovalRequest, Conversation


def test_an_approval_request_keeps_its_row_and_its_permissions_through_its_renaming(
    transactional_db,
):
    conversation, group = Conversation.objects.create(), Group.objects.create(name="Desk")
    call_command("migrate", "chat", "0002", verbosity=0)
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO chat_errand (conversation_id, fingerprint) "
                "SELECT id, 'abc' FROM chat_conversation"
            )
        group.permissions.add(Permission.objects.get(codename="view_errand"))
    finally:
        call_command("migrate", "chat", verbosity=0)

    assert ApprovalRequest.objects.get(fingerprint="abc") == conversation.approval_request
    assert group.permissions.get().natural_key() == (
        "view_approvalrequest",
        "chat",
        "approvalrequest",
    )
    assert not ContentType.objects.filter(model="errand").exists()
