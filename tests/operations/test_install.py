"""The wheel holds all that the shop needs, and declares all that it imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from zipfile import ZipFile

import httpx2
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import ROOT
from tests.operations.processes import Shopclerk

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
OWN = {"agentcore", "chat", "shop"}


def declared(*extras):
    lists = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][each] for each in extras)]
    return {canonicalize_name(Requirement(line).name) for lines in lists for line in lines}


def imported(source):
    """At run time: what is imported only for the type checker need not be installed."""
    tree = ast.parse(source.read_text())
    tree.body = [each for each in tree.body if not ast.unparse(each).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_wheel_holds_every_file_of_the_packages_and_the_templates_and_no_other(installed):
    [wheel] = installed.parent.glob("*.whl")
    with ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = {
        re.sub("^templates/", "shop/templates/", path.relative_to(ROOT).as_posix())
        for folder in (*OWN, "templates")
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert packed == sources


def test_the_installed_command_serves_the_demo_from_any_folder(installed, tmp_path):
    shopclerk = Shopclerk(tmp_path, [installed / "bin/shopclerk"], PYTHONPATH=str(installed))
    with (
        shopclerk.server("demo") as server,
        httpx2.Client(base_url=server.url, timeout=60, trust_env=False) as browser,
    ):
        owner = re.findall(r"http\S+/sign-in/\S+", server.output)[-1]
        pages = [browser.get(path, follow_redirects=True) for path in ("/", "/api/docs/", owner)]
        assert [page.url.path for page in pages if page.is_success] == [
            "/",
            "/api/docs/",
            "/admin/",
        ]
        files = re.findall(r'"(/(?:static|media)/[^"?]+)', "".join(page.text for page in pages))
        assert {"media", "chat", "storefront"} <= {part for f in files for part in f.split("/")}
        assert [path for path in set(files) if not browser.get(path).is_success] == []
        assert "Traceback" not in server.output


def test_without_its_extra_the_command_says_what_to_install(installed, tmp_path):
    without_packages = [sys.executable, "-S", installed / "bin/shopclerk"]
    said = Shopclerk(tmp_path, without_packages, PYTHONPATH=str(installed)).refusal("demo")
    assert "shopclerk[shop]" in said and said.count("\n") == 1


@pytest.mark.parametrize(
    ("package", "extras"),
    [("agentcore", []), ("chat", ["chat"]), ("shop", ["chat", "shop"])],
)
def test_each_package_declares_all_that_it_imports(package, extras):
    providers, missing = packages_distributions(), set()
    for source in (ROOT / package).rglob("*.py"):
        knows_django = source.is_relative_to(ROOT / "agentcore/drf")
        allowed = declared("chat") if knows_django else declared(*extras)
        for module in set(imported(source)) - OWN - sys.stdlib_module_names:
            if not allowed & {canonicalize_name(name) for name in providers.get(module, ())}:
                missing.add(module)
    assert missing == set()


def test_the_pinned_requirements_fit_what_is_declared_and_name_no_host():
    text = (ROOT / "requirements.txt").read_text()
    pins = [Requirement(line) for line in text.splitlines()]
    versions = {
        canonicalize_name(pin.name): next(iter(pin.specifier)).version
        for pin in pins
        if not pin.marker or pin.marker.evaluate()
    }
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras):
        if wanted.name != "shopclerk":
            assert versions.get(canonicalize_name(wanted.name), "0") in wanted.specifier, wanted
            assert canonicalize_name(wanted.name) in versions
    assert "://" not in text
