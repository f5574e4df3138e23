"""The demo shop's home page, pages and menus, made as its owner would in the admin."""

from shop.content import links, menus
from shop.content.links import Link
from shop.content.models import Look, Menu, Page, Section
from shop.sales.categories import Tree
from shop.sales.models import Category, Picture, Product

Kind = Section.Kind

#: In the menu's order, each with the product whose picture it takes, and its text.
CATEGORIES = {
    "clothing": ("fisherman-jumper", "Shirts, knits and coats that get better with wear."),
    "footwear": ("ridge-hiking-boots", "For the trail, the town and the fireside."),
    "bags": ("leather-satchel", "Canvas and leather, for a day or a week."),
    "home": ("enamel-casserole", "For the stove, the table and the sofa."),
    "outdoors": ("camp-lantern", "All you need for a night under canvas."),
    "stationery": ("clothbound-notebook", "Paper, pens and other things for a desk."),
}
PICKS = ["canvas-chore-jacket", "french-press", "roll-top-backpack", "checked-wool-throw"]

ABOUT = """<p>This is a demo shop. Its goods are drawings and its money is play money, but its
pages, its checkout and its clerk are the real thing.</p>
<h2>Make it yours</h2>
<p>Sign in as the owner, and look under Storefront in the admin. This page, the home page, the
menus and the colours were all made there.</p>"""
CARE = """<h2>Wool</h2>
<p>Air wool more often than you wash it. Wash it by hand in cool water, and dry it flat.</p>
<h2>Leather</h2>
<p>Let wet leather dry away from heat, then brush it and rub in a little wax.</p>
<h2>Cast iron</h2>
<p>Rinse the pan while it is warm, dry it on the stove, and wipe it with oil.</p>"""


def load() -> None:
    for position, (slug, (handle, text)) in enumerate(CATEGORIES.items(), 1):
        category = Category.objects.filter(slug=slug)
        category.update(position=position, description=f"<p>{text}</p>", picture=_picture(handle))
    about = Page.objects.create(title="About us", handle="about", body=ABOUT)
    care = Page.objects.create(title="Care guide", handle="care", body=CARE)
    Look.objects.create(pk=1, announcement="A demo shop: try anything, and pay with play money")
    _home_page(care)
    header = menus.standard(Menu.Place.HEADER, Tree(), [])
    more = [links.to(care), Link("Contact us", "/pages/contact/")]
    menus.fill(Menu.objects.create(place=Menu.Place.HEADER), [*header, links.to(about, more)])


def _home_page(care: Page) -> None:
    sections = [
        Section(
            kind=Kind.HERO,
            heading="Good things, for every day",
            text="<p>Look around, or tell our clerk what you need. It can find it, order it and "
            "see to a return.</p>",
        ),
        Section(kind=Kind.CATEGORIES),
        Section(kind=Kind.NEWEST),
        Section(
            kind=Kind.TEXT,
            heading="Buy it once",
            text="<p>Wool, leather and iron last for years if they get a few minutes of care.</p>",
            picture=_picture("cast-iron-skillet"),
            picture_place=Section.PicturePlace.BEFORE,
            button="Read the care guide",
            to_page=care,
        ),
        picks := Section(kind=Kind.CHOSEN),
        Section(kind=Kind.PROMISES),
    ]
    for position, section in enumerate(sections):
        section.position = position
        section.save()
    for handle in PICKS:
        picks.items.create(product=Product.objects.get(handle=handle))


def _picture(handle: str) -> str:
    return Picture.objects.filter(product__handle=handle)[0].file.name or ""
