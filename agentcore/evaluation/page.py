"""A report as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import chain, repeat

from agentcore.evaluation.cases import Turn
from agentcore.evaluation.figures import Figures
from agentcore.evaluation.report import Report, percent, share
from agentcore.evaluation.transcripts import Attempt, Exchange
from agentcore.evaluation.trials import Trial
from agentcore.jsontext import dumps
from agentcore.names import clip

_STYLE = files("agentcore.evaluation").joinpath("page.css").read_text("utf-8")


class Html(str):
    """Markup. Any other text is escaped on its way into a tag."""


def tag(name: str, *children: str | Iterable[str], **attributes: str) -> Html:
    """`name` may end in classes, as `p.fault` does."""
    name, *classes = name.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    parts = (part for each in children for part in ([each] if isinstance(each, str) else each))
    inner = "".join(part if isinstance(part, Html) else escape(part) for part in parts)
    opening = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{opening}>{inner}</{name}>")


def to_html(report: Report) -> str:
    names = [each.setup for each in report.figures]
    failed = [trial for trial in report.trials if not trial.passed]
    doubted = [t for t in report.trials if t.passed and not all(j.agrees for j in t.judgements)]
    topics = dict.fromkeys(topic for each in report.figures for topic in each.topics)
    by_topic = {
        topic: [share(*each.topics.get(topic, (0, 0))) for each in report.figures]
        for topic in topics
    }
    title = tag("title", f"{report.title}: {report.headline}")
    body = tag(
        "main",
        tag("p.muted", f"{report.title} · {report.made:%Y-%m-%d %H:%M %Z}"),
        tag("h1", report.headline),
        tag("div.chart", (_bars(each, report.checks_calls) for each in report.figures)),
        _section("Figures", [_table(names, report.table())]),
        (tag("p.muted", note) for note in report.notes),
        _section("Passed, by topic", [_table(names, by_topic)] if by_topic else []),
        _section(f"Failures ({len(failed)})", [*map(_trial, failed)]),
        _section(f"Passed, without the judge's yes ({len(doubted)})", [*map(_trial, doubted)]),
    )
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"{title}<style>{_STYLE}</style>{body}</html>\n"
    )


def _section(title: str, parts: Sequence[Html]) -> Html:
    return tag("section", tag("h2", title), parts) if parts else Html()


def _bars(figures: Figures, checks_calls: bool) -> Html:
    shares = {"Passed": figures.passed / figures.trials}
    if checks_calls:
        shares["Right tool"] = figures.right_tool / figures.trials
        shares["Right arguments"] = figures.right_arguments / figures.trials
    if len(figures.pass_hat_k) > 1:
        shares[f"pass^{len(figures.pass_hat_k)}"] = figures.pass_hat_k[-1]
    bars = (
        tag(
            "div.bar",
            tag("span", name),
            tag("span.track", tag("span.fill", style=f"width:{value:.1%}")),
            tag("span.value", percent(value)),
        )
        for name, value in shares.items()
    )
    return tag("figure", tag("figcaption", figures.setup), tag("div", bars))


def _table(columns: Sequence[str], rows: Mapping[str, Sequence[str]]) -> Html:
    head = tag("tr", tag("td"), (tag("th", name, scope="col") for name in columns))
    body = (
        tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in cells))
        for name, cells in rows.items()
    )
    return tag("div.scroll", tag("table", tag("thead", head), tag("tbody", body)), tabindex="0")


def _trial(trial: Trial) -> Html:
    case = trial.case
    about = (trial.setup.name, case.source, case.user, f"trial {trial.repeat}" * (trial.repeat > 1))
    doubts = [
        f"The judge {'says no' if each.agrees is False else 'gave no verdict'}. {each.reason}"
        for each in trial.judgements
        if not each.agrees
    ]
    summary = tag(
        "summary",
        tag("strong", clip(case.title, 200)),
        tag("span.muted", " · ".join(filter(None, about))),
        (tag("span.fault", fault) for fault in trial.faults),
        (tag("span.doubt", doubt) for doubt in doubts),
    )
    # A simulated user says more than its case has turns.
    turns = zip(chain(case.turns, repeat(case.turns[-1])), trial.exchanges, strict=False)
    return tag("details", summary, tag("dl", (row for each in turns for row in _turn(*each))))


def _turn(turn: Turn, said: Exchange) -> Iterator[Html]:
    def row(name: str, *content: str | Iterable[str]) -> Html:
        return tag(f"div.{name.lower()}", tag("dt", name), tag("dd", *content))

    yield row("User", said.prompt)
    if turn.calls is not None:
        calls = [tag("code", f"{call.tool} {dumps(call.arguments)}") for call in turn.calls]
        yield row("Expected", calls or "No call")
    if turn.response:
        yield row("Expected", turn.response)
    missing = [name for name in turn.needed if name not in said.offered]
    lacking = [tag("span.fault", f"Not offered: {', '.join(missing)}")] if missing else []
    yield row("Offered", tag("span.muted", ", ".join(said.offered)), lacking)
    for reply in said.replies:
        if reply.text.strip():
            yield row("Model", reply.text)
        yield from (row("Call", _attempt(attempt)) for attempt in reply.attempts)
    if said.error or said.ended not in ("answered", "approval"):
        yield row("Ended", said.error or f"At its limit of {said.ended}.")


def _attempt(attempt: Attempt) -> list[Html]:
    outcome = f"{'approved, ' * attempt.approved}{attempt.outcome}"
    return [
        tag("code", f"{attempt.tool} {attempt.written}"),
        tag("span.muted" if attempt.outcome == "ok" else "span.fault", outcome),
        tag("pre", attempt.result, tabindex="0") if attempt.result else Html(),
    ]
