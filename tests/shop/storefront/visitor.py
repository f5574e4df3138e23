"""A browser with no JavaScript, on Django's test client: it sends only what a page's forms hold."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from django.test import Client


@dataclass
class Form:
    attributes: dict
    values: dict = field(default_factory=dict)
    #: Each radio group's and each select's values.
    offered: dict = field(default_factory=dict)
    #: Each button's attributes, with its words under "text".
    buttons: list = field(default_factory=list)


class Page(HTMLParser):
    def __init__(self, html, response=None):
        super().__init__()
        self.html, self.response = html, response
        self.forms, self.links, self.elements, self._words = [], [], [], []
        self._form = self._inside = None
        self.feed(html)
        self.text = " ".join("".join(self._words).split())

    @property
    def path(self):
        return self.response.request["PATH_INFO"]

    @property
    def status(self):
        return self.response.status_code

    def fault_at(self, name):
        """What the page says beside a field."""
        _before, found, after = self.html.partition(f'id="id_{name}_error"')
        return Page(after.partition(">")[2].partition("</p>")[0]).text if found else ""

    def button(self, words):
        for form in self.forms:
            for button in form.buttons:
                if words in button["text"] or words in button.get("aria-label", ""):
                    return form, button
        raise AssertionError(f"No button says {words!r} in: {self.text}")

    def handle_starttag(self, tag, attrs):
        given = {name: value or "" for name, value in attrs}
        self.elements.append((tag, given))
        form, name = self._form, given.get("name")
        if tag == "button":
            given["text"] = ""
        if tag in ("script", "button", "select", "textarea"):
            self._inside = (tag, given)
        if tag == "a":
            self.links.append(given["href"])
        elif tag == "form":
            self._form = Form(given)
            self.forms.append(self._form)
        elif form and tag == "button":
            form.buttons.append(given)
        elif form and tag == "option":
            name = self._inside[1]["name"]
            form.offered.setdefault(name, []).append(given["value"])
            if "selected" in given or (name not in form.values and "disabled" not in given):
                form.values[name] = given["value"]
        elif form and given.get("type") in ("radio", "checkbox"):
            form.offered.setdefault(name, []).append(given.get("value", "on"))
            if "checked" in given:
                form.values[name] = given.get("value", "on")
        elif form and tag in ("input", "textarea") and name:
            form.values[name] = given.get("value", "")

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        if self._inside and tag == self._inside[0]:
            self._inside = None
        if tag not in ("a", "span", "strong", "s"):
            self._words.append(" ")

    def handle_data(self, data):
        tag, given = self._inside or ("", {})
        if tag == "button":
            given["text"] += data
        elif tag == "textarea" and self._form:
            self._form.values[given["name"]] += data.removeprefix("\n")
        if tag != "script":
            self._words.append(data)


class Visitor:
    def __init__(self, user=None):
        self.user = user
        self.client = Client(enforce_csrf_checks=True)
        if user:
            self.client.force_login(user)

    def open(self, path, **query):
        return _page(self.client.get(path, query or None, follow=True))

    def press(self, page, words, typed=None, **more):
        """Fill in the form that has this button, and press it."""
        form, button = page.button(words)
        typed = {name: str(value) for name, value in ((typed or {}) | more).items()}
        for name, value in typed.items():
            assert name in form.values or name in form.offered, f"The form has no {name}."
            assert value in form.offered.get(name, [value]), f"{name} does not offer {value}."
        values = form.values | typed
        if "name" in button:
            values[button["name"]] = button.get("value", "")
        action = button.get("formaction") or form.attributes.get("action") or page.path
        return _page(self.client.post(action, values, follow=True))

    def forge(self, path, **values):
        """Post what no page offered, with a good CSRF token."""
        token = self.open("/orders/find/").button("Email me")[0].values["csrfmiddlewaretoken"]
        return _page(self.client.post(path, values | {"csrfmiddlewaretoken": token}, follow=True))

    def add(self, variant, quantity=1):
        page = self.open(variant.product.get_absolute_url(), variant=variant.pk)
        return self.press(page, "Add to cart", quantity=quantity)


def _page(response):
    return Page(response.content.decode(), response)
