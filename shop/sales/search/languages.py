"""What search knows of a language. Any other gets stems and typos, but is read as keywords."""

import re
from dataclasses import dataclass, field

from django.conf import settings

_NOTHING = re.compile("(?!)")


@dataclass(frozen=True)
class Language:
    """Words are written without accents or apostrophes, as `words.fold` leaves them."""

    #: Words that say nothing about a product. They include `asking` and `linking`.
    filler: frozenset[str] = frozenset()
    #: What follows one of these is the thing wanted: "I *need* a lamp".
    asking: frozenset[str] = frozenset()
    #: What follows one of these only narrows the thing: "a lamp *for* the garden".
    linking: frozenset[str] = frozenset()
    #: What follows one of these is not wanted: "a lamp *without* a shade".
    denying: frozenset[str] = frozenset()
    #: Words that describe a thing and are never the thing: colours, sizes, people.
    describing: frozenset[str] = frozenset()
    adjective: re.Pattern[str] = _NOTHING
    #: Whether the thing comes first ("camisa azul") or last ("blue shirt").
    thing_first: bool = False
    #: Terms that the stemmer would get wrong.
    irregular: dict[str, str] = field(default_factory=dict)
    #: Nouns that must not be cut to their root: leggings are not legs. Group 1 is the term.
    derived: re.Pattern[str] = _NOTHING
    synonyms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    at_most: str = "(?!)"
    at_least: str = "(?!)"
    on_sale: str = "(?!)"


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _synonyms(mutual: str, one_way: str) -> dict[str, tuple[str, ...]]:
    groups = [tuple(group.split("/")) for group in mutual.split()]
    table = {word: group for group in groups for word in group}
    for rule in one_way.split():
        words, meaning = rule.split(">")
        table |= dict.fromkeys(words.split("/"), (meaning,))
    return table


_ASKING = _set(
    "after buy buying carry find get got have looking need needs order purchase recommend search "
    "searching seeking sell selling show suggest want wanted wants"
)
_LINKING = _set(
    "about against as at because by during for from in into like of on so than that to when "
    "where which who with"
)
_DENYING = _set("except not without")
ENGLISH = Language(
    asking=_ASKING,
    linking=_LINKING,
    denying=_DENYING,
    filler=_ASKING
    | _DENYING
    | _LINKING
    | _set(
        "a add affordable all also am an and another any anything are available be been best "
        "better browse but can cart catalog catalogue cheap cheaper cheapest check color colors "
        "colour colours come comes cost costs could decent did do does dont else everything "
        "expensive few gift gifts give go goes going good great had has he hello help her here "
        "hers hey hi him his how i id idea ideas if ill im interested is it item items its ive "
        "just kind kinds know let lets likes list look love loves made many may maybe me might "
        "mine more most much my new nice no now offer ok okay one ones only option options or "
        "other our out pair pairs perhaps please pls present price prices product products put "
        "quite really sale see she shop should size sizes some something sort still stock store "
        "stuff suitable take tell thank thanks the their them then there these they thing things "
        "this those today too trying type types u up us use very was we wear were what whats will "
        "wondering would yes you your yours equipment gear replacement supplies off "
        "tomorrow yesterday"
    ),
    describing=_set(
        "beige black blue brown dark gold gray green grey navy pink purple red silver white "
        "yellow big huge large little long medium short small tall tiny wide xl xs xxl xxs "
        "adult adults boy boyfriend boys brother child children dad daughter father female friend "
        "girl girlfriend girls husband kid kids ladies lady male man mans men mens mom mother mum "
        "partner sister son unisex wife woman womans women womens casual cold comfy cool cosy "
        "cozy cute elegant formal heavy modern pretty soft stylish thick thin warm "
        "double king queen twin"
    ),
    adjective=re.compile(r".|.{3,}([^be]ed|proof|less|ful|ous)|.{5,}[ai]ble"),
    irregular={
        **dict.fromkeys(["man", "mans"], "men"),
        **dict.fromkeys(["woman", "womans"], "women"),
        **dict.fromkeys(["children", "childrens"], "child"),
        **{"feet": "foot", "mice": "mous", "teeth": "tooth", "knives": "knife"},
        **{"leaves": "leaf", "scarves": "scarf", "shelves": "shelf", "bookshelves": "bookshelf"},
        **{"buses": "bus", "canvases": "canva", "lenses": "len"},
        **{word: word for word in ("flats", "shorts", "tights")},
    },
    derived=re.compile(r"(.{3,}ing)s?"),
    synonyms=_synonyms(
        "backpack/rucksack couch/settee/sofa cushion/pillow diaper/nappy flashlight/torch "
        "gray/grey jewellery/jewelry jumper/pullover/sweater pajamas/pyjamas pants/trousers "
        "sneakers/trainers tee/tshirt child/kid wood/wooden wool/woolen/woollen",
        "female/girlfriend/lady/mom/mother/mum/sister/wife>women "
        "boyfriend/brother/dad/father/husband/male>men small>s medium>m large>l",
    ),
    at_most="under|below|less than|cheaper than|up to|at most|no more than",
    at_least="over|above|more than|at least",
    on_sale="on sale|on offer|discounted",
)

_PIDE = _set("buscando busco comprar hay muestrame necesito quiero quisiera teneis tienen tienes")
_UNE = _set("a con de del en para por que")
SPANISH = Language(
    asking=_PIDE,
    linking=_UNE,
    denying=_set("sin"),
    filler=_PIDE
    | _UNE
    | _set(
        "al algo algun alguna algunas algunos barata barato color cual cuanto cuesta el es esta "
        "este estoy favor gracias gustaria hola la las le lo los me mi mis muy o par precio "
        "productos puedo regalo se sin su talla tu un una unas unos venden ver y yo"
    ),
    describing=_set(
        "amarilla amarillo azul blanca blanco grande gris hombre marron mujer negra negro nina "
        "nino pequena pequeno roja rojo verde"
    ),
    adjective=re.compile("."),
    thing_first=True,
    at_most="(?:por )?menos de|hasta",
    at_least="(?:por )?mas de",
    on_sale="en oferta|rebajad[ao]s?",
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
