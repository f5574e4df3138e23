"""The translation catalogues of the shop and the chat, made with Babel: no gettext is needed."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.conf import settings
from django.utils.translation import templatize

from chat.core import runtime, wording
from chat.display import vocabulary
from shop.backoffice import naming

ROOT: Path = settings.PACKAGE_DIR.parent
_KEYWORDS = DEFAULT_KEYWORDS | {
    f"{name}_lazy": DEFAULT_KEYWORDS[name]
    for name in ("gettext", "ngettext", "pgettext", "npgettext")
}

#: A context, a text or its singular and plural, and where it comes from.
Marked = tuple[str | None, str | tuple[str, ...], str]


@dataclass(frozen=True)
class Package:
    name: str
    folders: tuple[str, ...]

    def languages(self) -> list[str]:
        return sorted(each.parts[-3] for each in (ROOT / self.name).glob("locale/*/*/django.po"))

    def path(self, language: str) -> Path:
        return ROOT / self.name / "locale" / language / "LC_MESSAGES" / "django.po"

    def read(self, language: str) -> Catalog:
        if not self.path(language).exists():
            return Catalog(language, project="Shopclerk", header_comment="", fuzzy=False)
        with self.path(language).open("rb") as file:
            return pofile.read_po(file)

    def marked(self) -> Catalog:
        """All that the package can show, untranslated."""
        found = Catalog()
        sources = (_in_files(self.folders), _in_api(self.name), _in_models(self.name))
        for context, text, place in (each for source in sources for each in source):
            found.add(text, locations=[(place, 0)], context=context)
        return found

    def refresh(self, language: str, marked: Catalog) -> Catalog:
        """Add new texts to the .po file, drop those that are gone, and compile it."""
        catalogue = self.read(language)
        catalogue.update(marked, no_fuzzy_matching=True, update_creation_date=False)
        path = self.path(language)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            pofile.write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
        path.with_suffix(".mo").write_bytes(compiled(self.read(language)))
        return catalogue


# Installed, the templates are inside `shop`.
PACKAGES = [Package("chat", ("chat",)), Package("shop", ("shop", "templates"))]


def compiled(catalogue: Catalog) -> bytes:
    file = io.BytesIO()
    mofile.write_mo(file, catalogue)
    return file.getvalue()


def untranslated(catalogue: Catalog) -> list[str]:
    return [
        str(each.id)
        for each in catalogue
        if each.id and (each.fuzzy or not _is_filled(each.string))
    ]


def _is_filled(text: str | Sequence[str] | None) -> bool:
    return bool(text) and all(text or ())


def _in_files(folders: tuple[str, ...]) -> Iterator[Marked]:
    for path in sorted(each for folder in folders for each in (ROOT / folder).rglob("*")):
        if path.suffix not in (".py", ".html", ".txt"):
            continue
        source = path.read_text(encoding="utf-8")
        if path.suffix != ".py":
            # Django turns a template into calls of gettext amid filler, which is not indented
            # as Python would be.
            source = "\n".join(line.strip() for line in templatize(source).splitlines())
        for _line, text, _notes, context in extract(
            "python", io.BytesIO(source.encode()), _KEYWORDS
        ):
            yield context, text, path.relative_to(ROOT).as_posix()


def _in_api(package: str) -> Iterator[Marked]:
    site = runtime.build_site()
    for tool in site.toolbox:
        assert tool.operation
        if site.views_of(tool.operation)[0].__module__.partition(".")[0] == package:
            yield from ((wording.CONTEXT, word, "API") for word in sorted(vocabulary.of(tool)))


def _in_models(package: str) -> Iterator[Marked]:
    if package == "shop":
        for name in sorted({name for _owner, _attribute, name in naming.unmarked()}):
            yield naming.CONTEXT, name, "models"
