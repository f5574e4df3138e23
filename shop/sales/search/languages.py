"""What search knows of a language. Any other gets stems and typos, but is read as keywords."""

import re
from dataclasses import dataclass, field

from django.conf import settings

_NEVER = "(?!)"


@dataclass(frozen=True)
class Language:
    """Words are written without accents or apostrophes, as `words.fold` leaves them."""

    #: Words that say nothing about a product.
    filler: frozenset[str] = frozenset()
    #: Filler that starts the description of a need: "*something* to boil water in".
    needing: frozenset[str] = frozenset()
    colours: frozenset[str] = frozenset()
    #: Words that say whom a thing is for, and not what it is.
    giving: frozenset[str] = frozenset()
    #: What follows one of these is not wanted: "a lamp *without* a shade".
    denying: frozenset[str] = frozenset()
    #: How a product says that it lacks a thing, run together: "no sugar", "sugar-free".
    lacking: tuple[str, ...] = ()
    #: Terms that the stemmer would get wrong.
    irregular: dict[str, str] = field(default_factory=dict)
    #: Groups of words that find each other, as the owner writes them.
    synonyms: tuple[str, ...] = ()
    # The rest are regular expressions.
    at_most: str = _NEVER
    at_least: str = _NEVER
    between: tuple[str, str] = (_NEVER, _NEVER)
    on_sale: str = _NEVER
    #: By the value of the sort that each asks for.
    orders: dict[str, str] = field(default_factory=dict)
    size: str = _NEVER
    #: "I need 2 shirts" says how many, and "I need 2 inch nails" which.
    quantity: str = _NEVER


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ENGLISH = Language(
    filler=_set(
        "a about add affordable after all also am an and another any anything are as at available "
        "be because been best browse but buy buying by can carry cheap cheaper color colors colour "
        "colours come comes cost costs could did do does dont during else everything except find "
        "for from get give good got had has have he hello help her here hey hi him his how i id "
        "idea ideas if ill im in interested into is it item items its ive just kind know let like "
        "look looking many may maybe me might more most much my need needs nice not now of ok on "
        "only or order other our pair perhaps please pls price prices product products purchase "
        "put really recommend search searching see sell selling she shop should show size sizes "
        "so some something somewhere still stock stuff suggest suitable tell than thank thanks "
        "that the their them then there these they thing things this those to too u us use very "
        "want wanted wants was we were what whats when where which who will with without would "
        "yes you your"
    ),
    needing=_set("anything something somewhere"),
    colours=_set("beige black blue brown gray green grey navy pink purple red white yellow"),
    giving=_set(
        "boyfriend brother dad daughter father friend gift gifts girlfriend husband men mens mom "
        "mother mum partner present presents sister son wife women womens"
    ),
    denying=_set("except not without"),
    lacking=("without{}", "not{}", "no{}", "non{}", "anti{}", "{}free", "{}less", "{}proof"),
    irregular={
        **dict.fromkeys(["man", "mans"], "men"),
        **dict.fromkeys(["woman", "womans"], "women"),
        **dict.fromkeys(["children", "childrens"], "child"),
        **{"feet": "foot", "mice": "mous", "teeth": "tooth", "knives": "knife"},
        **{"leaves": "leaf", "scarves": "scarf", "shelves": "shelf", "bookshelves": "bookshelf"},
        **{"buses": "bus", "canvases": "canva", "lenses": "len"},
        **{word: word for word in ("flats", "leggings", "shorts", "tights")},
        "legging": "leggings",
    },
    synonyms=(
        *("backpack, rucksack", "couch, settee, sofa", "cushion, pillow", "diaper, nappy"),
        *("flashlight, torch", "gray, grey", "jewellery, jewelry", "jumper, pullover, sweater"),
        *("pajamas, pyjamas", "pants, trousers", "sneakers, trainers", "tee, t-shirt"),
        *("child, kid", "ladies, women", "mitt, mitten", "wood, wooden", "wool, woolen, woollen"),
        "beanie, knit cap, winter hat",
        *("inch, inches", "ft, foot", "oz, ounce", "lb, lbs, pound", "qt, quart", "gal, gallon"),
    ),
    at_most="under|below|less than|cheaper than|up to|at most|no more than",
    at_least="over|above|more than|at least",
    between=("between", "and"),
    on_sale="on sale|on offer|discounted",
    orders={
        "price": "cheapest|least expensive|lowest priced?",
        "-price": "most expensive|dearest|highest priced?",
        "best_selling": "(?:best|top)[- ]?sell(?:ers?|ing)|sells? (?:the )?best"
        "|most (?:popular|sold)",
        "rating": "(?:best|top|highest|highly)[- ](?:rated|reviewed)|best (?:rating|review)s?",
    },
    size="size",
    quantity=r"(?:add|buy|like|need|order|want) \d\d? (?!inch|f[eo]+t|p[aie]\w+ )(?=[a-z]{3})",
)

SPANISH = Language(
    filler=_set(
        "a al algo algun alguna algunas algunos barata barato buscando busco color comprar con "
        "cual cuanto cuesta de del el en es esta este estoy favor gracias gustaria hay hola la las "
        "le lo los me mi mis muestrame muy necesito o par para por precio productos puedo que "
        "quiero quisiera se sin su talla teneis tienen tienes tu un una unas unos venden ver y yo"
    ),
    needing=_set("algo"),
    colours=_set("amarilla amarillo azul blanca blanco gris marron negra negro roja rojo verde"),
    giving=_set("hombre madre mujer padre regalo regalos"),
    denying=_set("sin"),
    lacking=("sin{}",),
    at_most="(?:por )?menos de|hasta",
    at_least="(?:por )?mas de",
    between=("entre", "y"),
    on_sale="en oferta|rebajad[ao]s?",
    orders={
        "price": "mas barat[ao]s?",
        "-price": "mas car[ao]s?",
        "best_selling": "mas (?:vendid[ao]s?|popular(?:es)?)",
        "rating": "mejor (?:valorad|puntuad)[ao]s?",
    },
    size="talla|numero",
)

#: Chinese and Japanese have no spaces, so their filler is cut out of the text, in every shop.
UNSPACED_FILLER = re.compile(
    "有没有|有沒有|多少钱|多少錢|你们|你們|请问|請問|推荐|推薦|需要|[一两][个個件条條双雙把只些本台]|"
    "[我想要买買找卖賣请請有的吗嗎呢]|[をがは]?(?:ください|下さい|ほしい|欲しい|ありますか|探して)|私"
)


def code() -> str:
    """The shop's own language, in which its catalogue is written."""
    return str(settings.LANGUAGE_CODE).partition("-")[0].lower()


def current() -> Language:
    return _KNOWN.get(code(), _UNKNOWN)


_KNOWN = {"en": ENGLISH, "es": SPANISH}
_UNKNOWN = Language()
