from django.contrib.auth.models import Group

from tests.shop import factories as make


def test_a_new_role_makes_staff_and_an_old_one_does_not_bring_them_back(office):
    user, role = make.customer(), Group.objects.create(name="Packers")

    def is_staff_after_saving(**fields):
        form = {"is_active": "on", "groups": [role.pk], **fields}
        assert office.post(f"/admin/accounts/user/{user.pk}/change/", form).status_code == 302
        user.refresh_from_db()
        return user.is_staff

    assert is_staff_after_saving()
    assert not is_staff_after_saving()
    assert not is_staff_after_saving(name="Sam")
    assert "Has a role, but is not staff" in office.get("/admin/accounts/user/").text
    assert is_staff_after_saving(is_superuser="on")
