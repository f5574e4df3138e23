from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from shop.sales.models import Category, Product
from shop.sales.models.fields import IconField, PictureField, RichTextField

#: The handle of the page that stands above the contact form.
CONTACT = "contact"
#: Of the products or categories in one section.
MAX_ITEMS = 24


class Policy(models.Model):
    title = models.CharField(max_length=100)
    slug = models.SlugField(
        unique=True, help_text=_("The end of its address. Checkout links the one called “terms”.")
    )
    body = models.TextField(
        validators=[MaxLengthValidator(100_000)],
        help_text=_("Markdown. The clerk quotes it a paragraph at a time, with its heading."),
    )
    is_published = models.BooleanField(_("published"), default=True)

    class Meta:
        ordering = ["title", "pk"]
        verbose_name_plural = _("policies")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"/policies/{self.slug}/"


class Page(models.Model):
    title = models.CharField(max_length=255)
    handle = models.SlugField(
        max_length=255,
        unique=True,
        allow_unicode=True,
        help_text=_("The end of its address. The page called “contact” has the contact form."),
    )
    picture = PictureField(blank=True, help_text=_("Shown above the text. A wide one suits best."))
    body = RichTextField(_("text"), blank=True, help_text=_("The clerk answers from it too."))
    is_published = models.BooleanField(
        _("published"), default=True, help_text=_("Only staff can open a draft.")
    )
    seo_title = models.CharField(_("title for search engines"), max_length=255, blank=True)
    seo_description = models.TextField(_("description for search engines"), blank=True)

    class Meta:
        ordering = ["title", "pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"/pages/{self.handle}/"


class Linking(models.Model):
    """Leads to at most one thing. One of the shop's own is held as a row, whatever its address."""

    to_category = models.ForeignKey(
        Category, models.SET_NULL, related_name="+", null=True, editable=False
    )
    to_product = models.ForeignKey(
        Product, models.SET_NULL, related_name="+", null=True, editable=False
    )
    to_page = models.ForeignKey(Page, models.SET_NULL, related_name="+", null=True, editable=False)
    to_policy = models.ForeignKey(
        Policy, models.SET_NULL, related_name="+", null=True, editable=False
    )
    address = models.CharField(_("leads to"), max_length=2000, blank=True)

    class Meta:
        abstract = True

    @property
    def target(self) -> Category | Product | Page | Policy | None:
        return self.to_category or self.to_product or self.to_page or self.to_policy


class Menu(models.Model):
    class Place(models.TextChoices):
        HEADER = "header", _("Header")
        FOOTER = "footer", _("Footer")

    place = models.CharField(max_length=10, choices=Place, unique=True, editable=False)

    class Meta:
        ordering = ["pk"]
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return self.get_place_display()


class MenuLink(Linking):
    menu = models.ForeignKey(Menu, models.CASCADE, related_name="links")
    label = models.CharField(max_length=100, blank=True)
    is_nested = models.BooleanField(_("under the link above"), default=False)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        default_permissions = ()
        verbose_name = _("link")
        verbose_name_plural = _("links")

    def __str__(self) -> str:
        return self.label or str(self.target or self.address)


class Section(Linking):
    """A part of the home page. Its link is its button's."""

    class Kind(models.TextChoices):
        HERO = "hero", _("Hero")
        CATEGORIES = "categories", _("Categories")
        CHOSEN = "chosen", _("Chosen products")
        NEWEST = "newest", _("Newest, or a category's")
        TEXT = "text", _("Text and picture")
        PROMISES = "promises", _("Delivery, returns and help")

    class PicturePlace(models.TextChoices):
        AFTER = "after", _("After the words")
        BEFORE = "before", _("Before the words")
        BEHIND = "behind", _("Behind the words, across the page")

    kind = models.CharField(max_length=10, choices=Kind, editable=False)
    heading = models.CharField(max_length=150, blank=True)
    text = RichTextField(blank=True)
    picture = PictureField(blank=True)
    picture_alt = models.CharField(
        _("what the picture shows"),
        max_length=255,
        blank=True,
        help_text=_("For those who cannot see it. Leave it empty for a mere backdrop."),
    )
    picture_place = models.CharField(
        _("the picture stands"), max_length=10, choices=PicturePlace, default=PicturePlace.AFTER
    )
    button = models.CharField(_("words on the button"), max_length=60, blank=True)
    category = models.ForeignKey(
        Category,
        models.CASCADE,
        related_name="+",
        null=True,
        blank=True,
        help_text=_("Its newest products in stock are shown. Empty: those of the whole shop."),
    )
    count = models.PositiveSmallIntegerField(
        _("how many"), default=8, validators=[MinValueValidator(1), MaxValueValidator(MAX_ITEMS)]
    )
    is_shown = models.BooleanField(_("shown"), default=True)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        verbose_name = _("section")
        verbose_name_plural = _("home page sections")

    def __str__(self) -> str:
        return self.heading or str(self.category or self.get_kind_display())

    def get_absolute_url(self) -> str:
        return "/"


class SectionItem(models.Model):
    """A product or a category that the owner chose for a section."""

    section = models.ForeignKey(Section, models.CASCADE, related_name="items")
    product = models.ForeignKey(Product, models.CASCADE, related_name="+", null=True)
    category = models.ForeignKey(Category, models.CASCADE, related_name="+", null=True)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.product or self.category)


class Look(Linking):
    """How the storefront looks, beside the shop's logo and colour. Its link is the announcement's.

    There is one row at most.
    """

    class Font(models.TextChoices):
        SERIF = "serif", _("Book serif")
        SANS = "sans", _("Plain sans serif")
        GEOMETRIC = "geometric", _("Geometric")
        HUMANIST = "humanist", _("Friendly")
        CONDENSED = "condensed", _("Narrow")
        SLAB = "slab", _("Slab serif")
        DIDONE = "didone", _("Fashion serif")

    class Headings(models.TextChoices):
        LIGHT = "light", _("Light")
        BOLD = "bold", _("Bold")
        CAPITALS = "capitals", _("Bold capitals")

    class Corners(models.TextChoices):
        SQUARE = "square", _("Square")
        SOFT = "soft", _("Soft")
        ROUND = "round", _("Round")

    class Background(models.TextChoices):
        WARM = "warm", _("Warm")
        WHITE = "white", _("White")
        COOL = "cool", _("Cool")

    class Footer(models.TextChoices):
        LIGHT = "light", _("Light")
        DARK = "dark", _("Dark")
        COLOURED = "coloured", _("In your colour")

    favicon = IconField(blank=True, help_text=_("The small picture on a browser's tab."))
    heading_font = models.CharField(max_length=10, choices=Font, default=Font.SERIF)
    headings = models.CharField(max_length=10, choices=Headings, default=Headings.LIGHT)
    text_font = models.CharField(max_length=10, choices=Font, default=Font.SANS)
    corners = models.CharField(max_length=10, choices=Corners, default=Corners.SOFT)
    background = models.CharField(max_length=10, choices=Background, default=Background.WARM)
    footer = models.CharField(max_length=10, choices=Footer, default=Footer.LIGHT)
    announcement = models.CharField(
        max_length=150, blank=True, help_text=_("A line above every page.")
    )

    class Meta:
        verbose_name = verbose_name_plural = _("look")
        default_permissions = ("view", "change")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_look")]

    def __str__(self) -> str:
        return str(_("Look"))

    def get_absolute_url(self) -> str:
        return "/"


class Analytics(models.Model):
    """Code that runs in shoppers' browsers, so no role can be given it. One row at most."""

    code = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(20_000)],
        help_text=_("Paste it as the service gives it, with its script tags. Several can follow."),
    )
    hosts = models.TextField(
        _("other hosts"),
        blank=True,
        validators=[MaxLengthValidator(2000)],
        help_text=_("Only if it calls any that it does not name, such as *.example.com."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("analytics")
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_analytics")]

    def __str__(self) -> str:
        return str(_("Analytics"))
