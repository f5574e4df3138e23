import re
import unicodedata
from functools import lru_cache

import Stemmer

from agentcore.names import words

_COMMON = frozenset(
    words(
        "a an the and or of to in on at for from with by as is are was were be been it its this "
        "that these those i me my we our you your he she they do does did can could would will "
        "should please what which who how s t m d ll some any there have has had "
        "something anything want need"
    )
)
# The stemmer does not bring these to their singulars.
_PLURALS = {
    "aliases": "alias",
    "analyses": "analysis",
    "buses": "bus",
    "children": "child",
    "criteria": "criterion",
    "diagnoses": "diagnosis",
    "indices": "index",
    "matrices": "matrix",
    "people": "person",
    "quizzes": "quiz",
    "shelves": "shelf",
    "vertices": "vertex",
}
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]+")


def search_terms(text: str) -> list[str]:
    """The stems that selection matches `text` by, with common words left out."""
    # Scripts without spaces are matched by pairs of characters.
    runs = _UNSPACED.findall(text)
    pairs = [run[n : n + 2] for run in runs for n in range(max(len(run) - 1, 1))]
    letters = unicodedata.normalize("NFKD", _UNSPACED.sub(" ", text))
    plain = re.sub(r"[\u0300-\u036f]", "", letters)
    # A stemmer is not safe to share between threads, and is cheap to make.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(
        [_PLURALS.get(w, w) for w in words(plain) if w not in _COMMON]
    )
    return stems + pairs


@lru_cache(maxsize=16_384)
def name_terms(name: str) -> tuple[str, ...]:
    """`search_terms`, for the names in an API's schemas, which come again and again."""
    return tuple(search_terms(name))
