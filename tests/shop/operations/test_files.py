import pytest
from django.core.files.storage import FileSystemStorage

from shop.operations.backends.files import Files


@pytest.mark.parametrize("base", ["/media/", "https://files.example.com/shop"])
@pytest.mark.parametrize(
    "name", ["", "a/b.webp", "/a.png", "//other.example/a", "a\\b", "http:a", 'é ?#%&;"<.jpg']
)
def test_a_file_has_the_address_that_django_would_give_it(base, name):
    assert Files(base_url=base).url(name) == FileSystemStorage(base_url=base).url(name)
