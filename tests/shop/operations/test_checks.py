from django.core import checks
from django.urls import include, path

urlpatterns = [path("", include("shop.project.urls"))]


def said(tag):
    return [f"{each.msg} {each.hint}" for each in checks.run_checks(tags=[tag])]


def test_root_urls_without_the_error_pages_are_told_what_to_import(settings):
    assert said("urls") == []
    settings.ROOT_URLCONF = __name__
    [warning] = said("urls")
    assert "import handler400, handler500" in warning


def test_an_app_whose_files_lose_to_the_shops_is_told_to_come_first(
    settings, tmp_path, monkeypatch
):
    for name in ("templates/base.html", "static/storefront/base.css", "templates/own.html"):
        (tmp_path / "late_app" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "late_app" / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    stock = settings.INSTALLED_APPS
    settings.INSTALLED_APPS = [*stock, "late_app"]
    template, style = said("templates")
    assert "templates/base.html" in template and 'insert(0, "late_app")' in template
    assert "static/storefront/base.css" in style
    settings.INSTALLED_APPS = ["late_app", *stock]
    assert said("templates") == []
