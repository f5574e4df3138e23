"""Reads a shop as its users do, under the release that made it and under today's code."""

import json
import re
from hashlib import sha256
from pathlib import Path

from django.contrib.auth.models import Group
from django.test import Client
from django.utils.html import strip_tags

CUSTOMER_READS = """account/ account/export/ addresses/ cart/ coupons/ deposit/ favourites/ orders/
    returns/ saved-methods/"""
PUBLIC_READS = "categories/ policies/ products/ products/?q=shirts"
STAFF_READS = """coupons/ customers/ orders/ policies/ products/ questions/ refunds/ returns/
    reviews/ shipping-methods/ shipping-zones/ shop/ tax-rates/ transfers/ reports/low-stock/"""
REPORTS = "revenue", "tax", "best-sellers"
#: Each row of these lists is read too.
DETAILS = {
    "orders/": [""],
    "products/": ["", "reviews/", "questions/"],
    "staff/orders/": [""],
    "staff/products/": [""],
    "staff/customers/": ["", "deposit/"],
}


def read(keys_file, into):
    keys = json.loads(Path(keys_file).read_text())
    found = {"anyone": _api(_client(), PUBLIC_READS.split())}
    for name in keys["customers"]:
        found[name] = _api(_client(token=keys["tokens"][name]), CUSTOMER_READS.split())
    reports = [f"reports/{name}/?start=2026-11-01&end=2027-01-31" for name in REPORTS]
    paths = [f"staff/{path}" for path in (*STAFF_READS.split(), *reports)]
    found["staff"] = _api(_client(token=keys["tokens"]["owner"]), paths)

    guest = _client()
    for link in keys["links"]:
        assert guest.get(link).status_code == 302
    found["guest"] = _api(guest, ["orders/"])
    found["guest's cart"] = _api(_client(session=keys["sessions"]["guest"]), ["cart/"])

    browsers = {name: _client(session=key) for name, key in keys["sessions"].items()}
    found["documents"] = {
        path: _lines(browsers.get(buyer, guest), path) for path, buyer in keys["documents"].items()
    }
    found["pictures"] = {
        path: sha256(b"".join(_get(guest, path))).hexdigest() for path in keys["pictures"]
    }
    found["tokens"] = {name: _powers(_client(token=key)) for name, key in keys["tokens"].items()}
    found["roles"] = {
        role.name: {
            "members": dict.fromkeys(role.user_set.values_list("email", flat=True), True),
            "may": {
                f"{p.content_type.app_label}.{p.codename}": True for p in role.permissions.all()
            },
        }
        for role in Group.objects.all()
    }
    Path(into).write_text(json.dumps(found))


def _client(token=None, session=None):
    headers = {"Host": "127.0.0.1"} | ({"Authorization": f"Bearer {token}"} if token else {})
    client = Client(headers=headers)
    if session:
        client.cookies["sessionid"] = session
    return client


def _get(client, path):
    reply = client.get(path)
    assert reply.status_code == 200, f"{path} gave {reply.status_code}"
    return reply


def _api(client, paths):
    def get(path):
        return json.loads(_get(client, f"/api/v1/{path}").getvalue())

    found = {}
    for path in paths:
        # The release listed no guests among the customers.
        found[path] = page = get(f"{path}?kind=account" if path == "staff/customers/" else path)
        while page.get("next"):
            page = get(page["next"].partition("/api/v1/")[2])
            found[path]["results"] += page["results"]
        for end in DETAILS.get(path, ()):
            rows = found[path]["results"]
            found |= {(each := f"{path}{row['id']}/{end}"): get(each) for row in rows}
    return found


def _lines(client, path):
    article = re.search(r"<article.*</article>", _get(client, path).text, re.DOTALL)[0]
    lines = (line.strip() for line in strip_tags(article.replace("<", "\n<")).splitlines())
    return dict.fromkeys(filter(None, lines), True)


def _powers(client):
    return {
        "reads": client.get("/api/v1/account/").status_code,
        "writes": client.patch("/api/v1/account/", {}, "application/json").status_code,
    }
