from typing import Any

from babel import Locale, UnknownLocaleError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils.translation import to_locale

from shop.operations import translations


class Command(BaseCommand):
    help = "Bring the translation catalogues up to date with the source, and compile them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("new", nargs="*", metavar="LANGUAGE", help="One to start, such as de.")

    def handle(self, *args: Any, new: list[str], **options: Any) -> None:
        try:
            started = {str(Locale.parse(to_locale(code))) for code in new}
        except (ValueError, UnknownLocaleError):
            raise CommandError("Name a language by its code, such as de or pt-br.") from None
        for package in translations.PACKAGES:
            marked = package.marked()
            for language in sorted({*package.languages(), *started}):
                left = translations.untranslated(package.refresh(language, marked))
                path = package.path(language).relative_to(translations.ROOT)
                self.stdout.write(f"{path}: {len(left)} of {len(marked)} left to translate")
