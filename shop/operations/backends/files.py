"""Django's storages on disk, without `urljoin`, on which a list of products spent a tenth."""

from django.contrib.staticfiles.storage import StaticFilesStorage
from django.core.files.storage import FileSystemStorage
from django.utils.encoding import filepath_to_uri


class Files(FileSystemStorage):
    def url(self, name: str | None) -> str:
        return self.base_url + filepath_to_uri(name or "").lstrip("/")


class StaticFiles(Files, StaticFilesStorage):
    pass
