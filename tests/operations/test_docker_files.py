"""What can be checked of the Docker files with no Docker."""

import json
import re
import tomllib

import yaml

from tests.conftest import ROOT
from tests.operations.processes import free_port


def test_compose_passes_on_each_value_as_it_is_written():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"].values()
    files = [file for service in services for file in service.get("env_file", ())]
    assert files == [{"path": ".env", "format": "raw"}] * 3


def test_a_value_that_still_has_its_quotes_is_refused(shopclerk):
    said = shopclerk.refusal("check", SECRET_KEY="'pa$$word'")
    assert "SECRET_KEY has quotes" in said and "pa$$word" not in said


def test_the_image_has_the_storage_that_the_guide_names(shopclerk):
    extras = re.search(r"/src\[(.*)\]", (ROOT / "Dockerfile").read_text())[1].split(",")
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    packages = [each for extra in extras for each in declared["optional-dependencies"][extra]]
    assert any(each.startswith("django-storages[s3]") for each in packages)

    guide = (ROOT / "docs/shop/production.md").read_text()
    env = dict(re.findall(r"^(STORAGE_\w+)=(.*)", guide, re.MULTILINE))
    here = {"endpoint_url": f"http://127.0.0.1:{free_port()}", "access_key": "a", "secret_key": "b"}
    env["STORAGE_OPTIONS"] = json.dumps(json.loads(env["STORAGE_OPTIONS"]) | here)
    code = "from django.core.files.storage import default_storage as s; print(s.url('mug.png'))"
    assert "/my-shop/mug.png" in shopclerk.do("shell", "-c", code, **env)
