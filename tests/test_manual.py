"""The manual holds together: its links lead somewhere, and its index leads everywhere."""

import re
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

from tests.conftest import ROOT

DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *(ROOT / "examples").rglob("*.md")]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each link or picture that stays in the repository."""
    for block in tokens(page):
        for token in block.children or ():
            target = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
            if not target.scheme and (target.path or target.fragment):
                path = (page.parent / target.path).resolve() if target.path else page
                yield path, target.fragment


def anchors(page):
    """As GitHub makes them from the headings."""
    blocks = tokens(page)
    titles = [blocks[i + 1] for i, block in enumerate(blocks) if block.type == "heading_open"]
    texts = ("".join(part.content for part in title.children) for title in titles)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def test_every_link_anchor_and_picture_resolves():
    broken = [
        f"{page.relative_to(ROOT)}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_index_lists_every_page_and_every_picture_is_shown():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {path for path, _ in links(index)} == {index}
    assert set(DOCS.rglob("*.png")) - {path for page in PAGES for path, _ in links(page)} == set()


def test_every_page_that_the_source_names_exists():
    sources = [ROOT / ".env.example", ROOT / "compose.yaml"]
    for package in ("agentcore", "benchmarks", "chat", "examples", "shop"):
        for suffix in ("py", "js", "css", "yaml"):
            sources += (ROOT / package).rglob(f"*.{suffix}")
    texts = (source.read_text(encoding="utf-8") for source in sources)
    named = {page for text in texts for page in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named and {page for page in named if not (ROOT / page).exists()} == set()
