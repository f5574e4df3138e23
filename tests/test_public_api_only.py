"""The source keeps off the private parts of Django, DRF and uvicorn, which may change."""

import ast

import pytest

from tests.conftest import ROOT

LIBRARIES = {"django", "rest_framework", "uvicorn"}
#: Django's models and Python's named tuples document these.
DOCUMENTED = {
    *("_meta", "_state", "_base_manager", "_default_manager"),
    *("_asdict", "_fields", "_make", "_replace"),
}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in DOCUMENTED


def private_imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            for alias in node.names:
                path = ".".join(filter(None, [module, alias.name])).split(".")
                if path[0] in LIBRARIES and any(map(is_private, path)):
                    yield ".".join(path)


def private_attributes(tree):
    """Those of any other object, unless the file itself gives it that attribute."""
    used = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    own = {node.attr for node in used if ast.unparse(node.value) in ("self", "cls")}
    own |= {node.attr for node in used if isinstance(node.ctx, ast.Store)}
    return [ast.unparse(node) for node in used if is_private(node.attr) and node.attr not in own]


def found(check, *packages):
    files = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    return [f"{path}: {name}" for path in files for name in check(ast.parse(path.read_text()))]


def test_no_private_name_is_imported():
    assert found(private_imports, "agentcore", "chat", "shop") == []


def test_the_shop_reads_no_private_attribute_of_another_object():
    assert found(private_attributes, "shop") == []


@pytest.mark.parametrize(
    ("check", "code"),
    [
        (private_imports, "from django.utils.functional import _StrPromise"),
        (private_imports, "from uvicorn._types import Scope"),
        (private_imports, "import django.utils._os"),
        (private_attributes, "admin.site._registry"),
    ],
)
def test_the_checks_see_what_they_are_for(check, code):
    assert list(check(ast.parse(code)))
