import re
from io import StringIO

import pytest
from allauth.account.models import EmailAddress
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from shop.accounts import emails, marketing
from shop.accounts.marketing import Source
from shop.accounts.models import Address, MarketingConsent, User
from shop.core.sheets import BadFile
from shop.imports.customers import Customers
from shop.jobs.models import Job
from shop.privacy import erasure
from tests.shop import factories as make
from tests.shop.imports.files import customers

EMAIL = "pat@example.com"
NO = {"Accepts Email Marketing": "no"}


def stored():
    return [list(model.objects.values()) for model in (User, Address, MarketingConsent)]


@pytest.mark.postgres
def test_a_customer_comes_with_address_and_consent_and_no_powers_or_mail(load, mailoutbox):
    report = load(Customers, customers({"Tags": "staff, admin"}))

    pat = User.objects.get()
    assert (pat.email, pat.name, report.counts["new"]) == (EMAIL, "Pat Núñez", 1)
    assert not (pat.is_staff or pat.is_superuser or pat.has_usable_password())
    home = pat.addresses.get(is_default=True)
    assert (home.line1, home.postcode, home.phone) == ("12 Elm St, Rear", "02134", "+16175550100")
    assert marketing.accepts(EMAIL)
    assert not (mailoutbox or Job.objects.exists() or emails.verified(pat))
    assert report.unread_columns == ["Customer ID", "Tags"]

    before = stored()
    assert +load(Customers, customers()).counts == {"unchanged": 1}
    assert stored() == before


def test_the_older_columns_are_read_too(load):
    load(
        Customers,
        "First Name,Last Name,Email,Company,Address1,Address2,City,Province,Province Code,Country,"
        "Country Code,Zip,Phone,Accepts Marketing\n"
        "Al,Roy,al@example.com,,1 Rue A,,Ottawa,Ontario,ON,Canada,CA,'K2P 1L4,'(613) 555-0100,yes\n"
        "Bo,Li,bo@example.com,,2 High St,,Newark,New Jersey,,United States,,7102,,no\n",
    )
    assert list(Address.objects.values_list("region", "country", "postcode", "phone")) == [
        ("ON", "CA", "K2P 1L4", "(613) 555-0100"),
        ("New Jersey", "US", "07102", ""),
    ]
    assert [each.email for each in marketing.subscribers()] == ["al@example.com"]


def test_rows_with_no_usable_email_and_repeats_are_skipped_and_named(load):
    text = customers({}, {"Email": ""}, {"Email": "pat at home"}, {"Email": EMAIL.upper()} | NO)
    report = load(Customers, text)

    assert +report.counts == {"new": 1, "skipped": 3}
    assert [(each.rows, each.column) for each in report.skipped] == [
        ([row], "Email") for row in (3, 4, 5)
    ]
    assert not marketing.accepts(EMAIL)


def test_a_doubtful_address_is_kept_and_half_of_one_is_not(load):
    report = load(
        Customers,
        customers(
            {"Default Address Zip": "90210", "Tax Exempt": "yes"},
            {"Email": "b@example.com", "Default Address Address1": ""},
            {
                "Email": "c@example.com",
                "Default Address Country Code": "??",
                "Last Name": "n" * 200,
            },
        ),
    )
    assert Address.objects.get().postcode == "90210"
    assert User.objects.count() == 3
    assert [each.rows for each in report.notes] == [[2], [2], [3], [4], [4]]


def test_a_file_with_a_fault_or_of_another_kind_imports_nobody(load):
    unclear = {"Email": "b@example.com", "Accepts Email Marketing": "perhaps"}
    with pytest.raises(BadFile, match='Row 3, column "Accepts Email Marketing"'):
        load(Customers, customers({}, unclear))
    with pytest.raises(BadFile, match="has orders"):
        load(Customers, f"Name,Email,Lineitem name\n#1001,{EMAIL},Mug\n")
    assert load(Customers, customers(), dry_run=True).counts["new"] == 1
    assert stored() == [[], [], []]


@pytest.mark.parametrize(
    ("given", "source", "in_file", "after"),
    [
        (False, Source.UNSUBSCRIBE, {}, False),
        (False, Source.IMPORT, {}, False),
        (True, Source.ACCOUNT, NO, True),
        (True, Source.IMPORT, NO, False),
    ],
)
def test_a_file_only_ever_takes_back_a_files_yes(load, given, source, in_file, after):
    marketing.record(EMAIL, given, source)
    load(Customers, customers(in_file))
    assert marketing.accepts(EMAIL) == after


def test_a_second_import_undoes_nothing_that_the_customer_did(load):
    load(Customers, customers())
    User.objects.update(name="", email="new@example.com")
    Address.objects.all().delete()
    marketing.follow(EMAIL, "new@example.com")
    before = stored()
    load(Customers, customers())
    assert stored() == before

    erasure.erase(User.objects.get())
    before = stored()
    load(Customers, customers())
    assert stored() == before


def test_an_account_has_its_gaps_filled_only_once_its_email_is_confirmed(load):
    user = User.objects.create_user(EMAIL, name="Patty")
    assert load(Customers, customers()).notes[0].rows == [2]
    assert not user.addresses.exists()

    EmailAddress.objects.create(user=user, email=EMAIL, verified=True)
    assert +load(Customers, customers()).counts == {"changed": 1}
    assert (User.objects.get().name, user.addresses.get().city) == ("Patty", "Boston")


def test_a_member_of_staff_keeps_their_account_as_it_is(load):
    owner = make.owner()
    emails.verify_main(owner)
    before = stored()[:2]
    load(Customers, customers({"Email": owner.email}))
    assert stored()[:2] == before


def test_the_way_in_is_a_reset_and_not_a_sign_up(load, client, mailoutbox, later):
    load(Customers, customers())
    secret = {"password1": "a long new secret", "password2": "a long new secret"}
    assert "reset the password" in client.post("/accounts/signup/", {"email": EMAIL} | secret).text

    client.post("/accounts/password/reset/", {"email": "PAT@example.com"})
    later()
    link = re.search(r"/accounts/password/reset/key/[\w-]+/", mailoutbox[-1].body)[0]
    client.post(client.get(link).url, secret)
    client.post("/accounts/login/", {"login": EMAIL, "password": secret["password1"]})

    assert "12 Elm St" in client.get("/account/").text
    assert list(emails.verified(User.objects.get())) == [EMAIL]


def test_queries_do_not_grow_with_the_rows(load):
    def count(numbers):
        with CaptureQueriesContext(connection) as queries:
            load(Customers, customers(*({"Email": f"c{n}@example.com"} for n in numbers)))
        return len(queries)

    assert count([0]) == count(range(1, 60))


def test_the_command_reports_and_names_a_missing_file(db, tmp_path):
    path, out = tmp_path / "customers.csv", StringIO()
    with pytest.raises(CommandError, match="No such file"):
        call_command("import_customers", path)
    path.write_text(customers({}, {"Email": ""}))
    call_command("import_customers", path, stdout=out)
    assert "1 new, 0 changed, 0 unchanged, 1 skipped" in out.getvalue()
    assert 'Row 3, column "Email": There is no email' in out.getvalue()
