from datetime import datetime, timedelta
from typing import Any, ClassVar

from django.contrib.auth import hashers
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_countries import countries
from django_countries.fields import CountryField


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").strip().lower())

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True, **fields)


class User(AbstractBaseUser, PermissionsMixin):
    """A customer or a member of staff, known by an email address in lower case."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField(default=False, help_text=_("May use the admin and staff API."))
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    FOUND_BY = ("email", "name")

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="one_account_per_email")]
        indexes = [models.Index(fields=["date_joined", "id"], name="account_by_date")]

    def clean(self) -> None:
        self.email = self.email.strip().lower()

    def check_password(self, raw_password: str | None) -> bool:
        """As Django's, but a stronger hash is stored without `save`, which would end the tokens."""

        def rehash(raw: str) -> None:
            unchanged = User.objects.filter(pk=self.pk, password=self.password)
            self.password = hashers.make_password(raw)
            unchanged.update(password=self.password)

        return hashers.check_password(raw_password, self.password, rehash)


class Postal(models.Model):
    """The fields of a postal address. An order keeps its own copy of them."""

    name = models.CharField(_("full name"), max_length=150)
    line1 = models.CharField(_("street address"), max_length=200)
    line2 = models.CharField(_("apartment, suite"), max_length=200, blank=True)
    city = models.CharField(_("city"), max_length=100, blank=True)
    region = models.CharField(_("state or region"), max_length=100, blank=True)
    postcode = models.CharField(_("postcode"), max_length=20, blank=True)
    country = CountryField(_("country"))
    phone = models.CharField(_("phone"), max_length=30, blank=True)
    company = models.CharField(_("company"), max_length=150, blank=True)
    vat_number = models.CharField(_("VAT number"), max_length=30, blank=True)

    #: Those that only a business fills in.
    BUSINESS = ("company", "vat_number")
    FIELDS = ("name", "line1", "line2", "city", "region", "postcode", "country", "phone", *BUSINESS)

    class Meta:
        abstract = True

    def postal(self) -> dict[str, str]:
        return {field: str(getattr(self, field)) for field in self.FIELDS}

    def postal_lines(self) -> list[str]:
        country = str(countries.name(self.country))
        town = " ".join(filter(None, [self.city, self.region, self.postcode]))
        return [*filter(None, [self.name, self.company, self.line1, self.line2, town, country])]


class Address(Postal):
    user = models.ForeignKey(User, models.CASCADE, related_name="addresses")
    is_default = models.BooleanField(_("default address"), default=False)

    class Meta:
        ordering = ["-is_default", "pk"]
        verbose_name_plural = _("addresses")
        constraints = [
            models.UniqueConstraint(
                fields=["user"], condition=models.Q(is_default=True), name="one_default_address"
            )
        ]

    def __str__(self) -> str:
        return ", ".join(self.postal_lines())


class ApiToken(models.Model):
    """A bearer token. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    read_only = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    expires = models.DateTimeField()

    class Meta:
        verbose_name = _("API token")

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """An offer to join the staff. It is deleted when it is accepted."""

    email = models.EmailField(_("email"))
    roles = models.ManyToManyField("auth.Group", verbose_name=_("roles"), related_name="+")
    by = models.ForeignKey(User, models.CASCADE, related_name="+", editable=False)
    sent = models.DateTimeField(default=timezone.now, editable=False)

    LASTS = timedelta(days=7)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return self.email

    def clean(self) -> None:
        self.email = self.email.strip().lower()

    @property
    def expires(self) -> datetime:
        return self.sent + self.LASTS

    @property
    def role_names(self) -> str:
        return ", ".join(sorted(role.name for role in self.roles.all()))


class MarketingConsent(models.Model):
    """The latest answer for an email address, a guest's too. See `shop.accounts.marketing`."""

    class Source(models.TextChoices):
        ACCOUNT = "account", _("On their account page")
        CHECKOUT = "checkout", _("At the checkout")
        UNSUBSCRIBE = "unsubscribe", _("By the link in an email")
        STAFF = "staff", _("By staff")
        IMPORT = "import", _("From an imported file")

    email = models.EmailField(unique=True)
    given = models.BooleanField()
    source = models.CharField(max_length=15, choices=Source)
    changed = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.email
