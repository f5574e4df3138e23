import re

from django.db import migrations

BLOCK = re.compile(r"<(?:p|div|[uod]l|h\d|hr|table|br|blockquote|pre)\b")


def keep_paragraphs(apps, schema_editor):
    """Text that was typed with line breaks was stored as it came, and shown as one paragraph."""
    products = apps.get_model("sales", "Product").objects
    broken = products.filter(description__contains="\n").values_list("pk", "description")
    typed = [(pk, text) for pk, text in broken.iterator() if not BLOCK.search(text)]
    for pk, text in typed:
        paragraphs = filter(None, map(str.strip, re.split(r"\n[ \t]*\n", text)))
        html = "".join("<p>" + each.replace("\n", "<br>") + "</p>" for each in paragraphs)
        products.filter(pk=pk).update(description=html)


class Migration(migrations.Migration):
    dependencies = [("sales", "0005_tidy_storage")]

    operations = [migrations.RunPython(keep_paragraphs, migrations.RunPython.noop)]
