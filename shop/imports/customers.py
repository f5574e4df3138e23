"""Shopify's customers become accounts with no password, which their owners enter by a reset."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing

from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.accounts import addresses
from shop.accounts.models import Address, MarketingConsent, User
from shop.core import bulk
from shop.core.sheets import BadFile, Finding, Row, Sheet, squash
from shop.imports import cells
from shop.imports.importer import Importer, Outcome, Record
from shop.imports.models import ImportedCustomer
from shop.sales.importing import scratch

IMPORT = MarketingConsent.Source.IMPORT
#: Shopify's own states of consent, which export apps write in place of yes and no.
_STATES = {"subscribed": True} | dict.fromkeys(
    ["notsubscribed", "unsubscribed", "pending", "invalid", "redacted"], False
)


class Customers(Importer):
    name = "customers"
    title = gettext_lazy("Customers")
    intro = gettext_lazy(
        "Shopify's export of customers, with their addresses and marketing consent. Nobody is "
        "emailed. They choose a password with “Forgot your password?”."
    )
    shown_at = "customers"
    columns = {
        "email": "Email, Email Address",
        "first": "First Name",
        "last": "Last Name",
        "consent": "Accepts Email Marketing, Accepts Marketing, Email Marketing Status",
        "company": "Default Address Company, Company",
        "line1": "Default Address Address1, Address1",
        "line2": "Default Address Address2, Address2",
        "city": "Default Address City, City",
        "region": "Default Address Province Code, Province Code",
        "region_name": "Default Address Province, Province",
        "country": "Default Address Country Code, Country Code",
        "country_name": "Default Address Country, Country",
        "postcode": "Default Address Zip, Zip",
        "address_phone": "Default Address Phone",
        "phone": "Phone",
        "exempt": "Tax Exempt",
        "item": "Lineitem name",
    }
    required = ["email"]

    def read(self, sheet: Sheet) -> Iterator[Record]:
        if "item" in sheet.columns:
            raise BadFile(Finding(_("This file has orders, and not customers.")))
        if "consent" not in sheet.columns:
            self.notes.add(
                _('It has no column "Accepts Email Marketing", so nobody is subscribed.')
            )
        with closing(scratch.Scratch()) as by_email:
            for row in sheet:
                if email := cells.email(row):
                    by_email.add(scratch.Record(row.number, dict(row.cells), email))
                elif row["email"]:
                    self.skip(row, "email", _("That is not an email address."))
                else:
                    self.skip(row, "email", _("There is no email, which an account needs."))
            for group in by_email.groups():
                yield self._customer(Row(number, found, sheet) for number, found in group)

    def _customer(self, rows: Iterator[Row]) -> Record:
        row = next(rows)
        answers = {_consent(row)}
        for again in rows:
            answers.add(_consent(again))
            self.skip(again, "email", _("An earlier row has this email. A no to marketing counts."))
        if row.flag("exempt"):
            row.note("exempt", _("They will be charged tax until you add a tax exemption."))
        name = cells.fitted(row, User, {"name": f"{row['first']} {row['last']}".strip()})["name"]
        return {
            "row": row.number,
            "email": row["email"].lower(),
            "name": name,
            "address": _address(row, name),
            "consent": min((each for each in answers if each is not None), default=None),
        }

    def apply(self, records: list[Record], *, write: bool) -> Counter[Outcome]:
        emails = [each["email"] for each in records]
        before = imported(emails)
        accounts, proven = _accounts(emails)
        new, filled, met = [], [], []
        for record in records:
            if (email := record["email"]) in before:
                continue
            if not (account := accounts.get(email)):
                new.append(record)
            elif account.is_staff or email not in proven:
                words = _("The account is a member of staff's, or its email is not confirmed.")
                self.notes.add(f"{words} {_('It gets no name or address.')}", record["row"])
            else:
                met.append((account, record))
                if _gaps(account, record):
                    filled.append((account, record))
        gone = {email for email, now in before.items() if now != email}
        answers = _new_answers([each for each in records if each["email"] not in gone])
        if write:
            _create(new)
            for account, record in filled:
                _fill(account, record)
            marks = [{"digest": _digest(each["email"]), "user_id": to.pk} for to, each in met]
            bulk.create(ImportedCustomer, marks)
            _save_answers(answers)
        touched = {*answers, *(each["email"] for _account, each in filled)}
        changed = len(touched - {each["email"] for each in new})
        unchanged = len(records) - len(new) - changed
        return Counter[Outcome]({"new": len(new), "changed": changed, "unchanged": unchanged})


def imported(emails: Collection[str]) -> dict[str, str]:
    """Those that were imported before, each with the address that its account has now."""
    by_digest = {_digest(email): email for email in emails}
    found = ImportedCustomer.objects.filter(digest__in=by_digest)
    return {by_digest[digest]: now for digest, now in found.values_list("digest", "user__email")}


def _digest(email: str) -> str:
    return salted_hmac("shop.imported-customer", email, algorithm="sha256").hexdigest()


def _consent(row: Row) -> bool | None:
    state = _STATES.get(squash(row["consent"]))
    return row.flag("consent") if state is None else state


def _address(row: Row, name: str) -> dict[str, str] | None:
    """Shopify gives a country, and often a city, for people who never gave an address."""
    if not row["line1"]:
        if row["line2"] or row["postcode"]:
            row.note("line1", _("There is no street, so the address is left out."))
        return None
    if not (country := cells.country(row["country"] or row["country_name"])):
        row.note("country", _("The country is missing or not known, so the address is left out."))
        return None
    written = {key: row[key] for key in ("company", "line1", "line2", "city")} | {
        "name": name or row["company"] or row["email"],
        "region": row["region"] or row["region_name"],
        "postcode": cells.code(row["postcode"]),
        "phone": cells.code(row["address_phone"] or row["phone"]),
    }
    address = cells.fitted(row, Address, written) | {"country": country}
    # A spreadsheet drops a ZIP code's zeros. The state shows whether they are rightly put back.
    is_short = country == "US" and address["postcode"].isdecimal()
    try:
        return addresses.checked(
            address | ({"postcode": address["postcode"].zfill(5)} if is_short else {})
        )
    except addresses.BadAddress as refusal:
        words = _("The address is kept, but they will be asked to correct it at the checkout.")
        row.note(refusal.field or "", words)
        return address


def _accounts(emails: list[str]) -> tuple[dict[str, User], set[str]]:
    """The accounts with these addresses, and the addresses whose account is surely their owner's.

    Anyone can sign up with an address, and must not be handed its owner's name and street.
    """
    verified = dict(
        EmailAddress.objects.filter(email__in=emails, verified=True).values_list("email", "user")
    )
    users = User.objects.annotate(has_address=Exists(Address.objects.filter(user=OuterRef("pk"))))
    by_id = users.in_bulk(verified.values())
    found: dict[str, User] = {user.email: user for user in users.filter(email__in=emails)}
    return found | {email: by_id[pk] for email, pk in verified.items()}, set(verified)


def _gaps(account: User, record: Record) -> set[str]:
    has = {"name": account.name, "address": vars(account)["has_address"]}
    return {key for key, value in has.items() if record[key] and not value}


def _fill(account: User, record: Record) -> None:
    # Under lock: the customer, or a row with another of their emails, may have been first.
    account = User.objects.select_for_update(no_key=True).get(pk=account.pk)
    User.objects.filter(pk=account.pk, name="").update(name=record["name"])
    if record["address"] and not account.addresses.exists():
        account.addresses.create(is_default=True, **record["address"])


def _create(records: list[Record]) -> None:
    none = make_password(None)
    users = [{"email": each["email"], "name": each["name"], "password": none} for each in records]
    made = list(zip(bulk.create(User, users), records, strict=True))
    homes = [
        each["address"] | {"user_id": pk, "is_default": True}
        for pk, each in made
        if each["address"]
    ]
    bulk.create(Address, homes)
    marks = [{"digest": _digest(each["email"]), "user_id": pk} for pk, each in made]
    bulk.create(ImportedCustomer, marks)


def _new_answers(records: list[Record]) -> dict[str, bool]:
    """A file can give a first answer, or take back a file's yes. It never turns a no into a yes."""
    said = {each["email"]: each["consent"] for each in records if each["consent"] is not None}
    known = MarketingConsent.objects.filter(email__in=said)
    for email, given, source in known.values_list("email", "given", "source"):
        if said[email] or not given or source != IMPORT:
            del said[email]
    return said


def _save_answers(answers: dict[str, bool]) -> None:
    refusals = [email for email, given in answers.items() if not given]
    from_files = MarketingConsent.objects.filter(email__in=refusals, source=IMPORT)
    from_files.update(given=False, changed=timezone.now())
    MarketingConsent.objects.bulk_create(
        (
            MarketingConsent(email=email, given=given, source=IMPORT)
            for email, given in answers.items()
        ),
        ignore_conflicts=True,
    )
