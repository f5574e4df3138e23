import pytest

from shop.imports.command import import_file


@pytest.fixture
def load(db, tmp_path):
    """Imports text as a file, and returns the report."""

    def load(importer, text, **options):
        path = tmp_path / "export.csv"
        path.write_text(text)
        return import_file(importer, path, **options)

    return load
