"""The catalogues against the source. `make translations` mends all but a missing translation."""

import re
import shutil
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from shop.operations import translations

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[a-z%]|\{\w*\}|<[^>]+>")
EACH = [
    pytest.param(package, language, id=f"{package.name}-{language}")
    for package in translations.PACKAGES
    for language in sorted({"es", *package.languages()})
]


def texts(catalogue):
    return {(each.context, each.id) for each in catalogue if each.id}


def forms(text):
    return [text] if isinstance(text, str) else text


@pytest.mark.parametrize(("package", "language"), EACH)
def test_every_marked_text_is_translated_and_no_other(package, language):
    catalogue = package.read(language)
    assert texts(package.marked()) ^ texts(catalogue) == set(), "Run `make translations`."
    assert translations.untranslated(catalogue) == []


@pytest.mark.parametrize(("package", "language"), EACH)
def test_a_translation_keeps_the_placeholders_and_the_markup(package, language):
    for each in filter(lambda message: message.id, package.read(language)):
        wanted = Counter(PLACEHOLDER.findall(forms(each.id)[-1]))
        for form in forms(each.string):
            assert Counter(PLACEHOLDER.findall(form)) == wanted, form
            assert form.count("%") == forms(each.id)[-1].count("%"), form
            # Templates do not escape a translation, and put some inside attributes.
            assert form.count('"') <= forms(each.id)[-1].count('"'), form


@pytest.mark.parametrize(("package", "language"), EACH)
def test_the_compiled_catalogue_is_that_of_the_source(package, language):
    compiled = package.path(language).with_suffix(".mo").read_bytes()
    assert compiled == translations.compiled(package.read(language)), "Run `make translations`."


def test_a_refresh_keeps_translations_adds_new_texts_and_drops_old_ones(tmp_path, monkeypatch):
    chat = translations.PACKAGES[0]
    shutil.copytree(translations.ROOT / "chat/locale", tmp_path / "chat/locale")
    page = '{% translate "Approve" %}\n    <p>\n  {% translate "Brand new" %}'
    (tmp_path / "chat/page.html").write_text(page)
    monkeypatch.setattr(translations, "ROOT", tmp_path)
    monkeypatch.setattr(translations, "PACKAGES", [chat])

    call_command("translations", "pt-br")

    spanish = chat.read("es")
    assert (spanish["Approve"].string, "Decline" in spanish) == ("Aprobar", False)
    assert translations.untranslated(spanish) == ["Brand new"]
    assert "Approve" in translations.untranslated(chat.read("pt_BR"))
    with pytest.raises(CommandError, match="such as de"):
        call_command("translations", "Klingon")
