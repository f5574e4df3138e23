"""How often the demo shop's chat, with no model, gives a fitting answer.

    python -m benchmarks.intents [--part tuning] [--every N] [--keywords] [--misses] [DATA]

Each message starts a conversation over the socket, as the demo's signed-in shopper. A checksum of
its text puts it in one of two halves: `tuning`, to choose weights on, or `unseen`, to report.
"""

import argparse
import csv
import tomllib
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from django.conf import settings
from django.test import Client, override_settings
from django.utils.module_loading import import_string

from benchmarks.chat_socket import Chat, Frames, Server
from benchmarks.selection import DATA
from shop.project.evaluation.throwaway import throwaway_shop

SETS = {"hint3": "real shoppers", "bitext": "support phrases", "clinc": "off the topic"}
FITTING = tomllib.loads(Path(__file__).with_name("fitting.toml").read_text(encoding="utf-8"))
LIMITS = {"USER_MESSAGES_PER_MINUTE": 10**6, "CONVERSATIONS_PER_HOUR": 10**6}


@dataclass(frozen=True)
class Message:
    source: str
    text: str
    intent: str

    def is_fitted_by(self, answer: "Answer") -> bool:
        return answer.name in FITTING[self.source][self.intent].split()


@dataclass(frozen=True)
class Answer:
    name: str
    is_action: bool = False
    """It is a form, an approval or a write, and not something to read."""

    @classmethod
    def of(cls, frames: Frames) -> "Answer":
        for frame in frames:
            if frame["type"] in ("form", "approval", "tool_result"):
                return cls(frame["tool"], frame.get("effect") != "read")
        said = (frame for frame in frames if frame["type"] in ("notice", "error"))
        return cls(next((frame.get("code", "notice") for frame in said), "nothing"))


def messages(data: Path, part: str) -> Iterator[Message]:
    for source in SETS:
        for path in sorted(data.glob(f"intents/{source}*.csv")):
            with path.open(encoding="utf-8-sig", newline="") as file:
                for text, intent, *_rest in list(csv.reader(file))[1:]:
                    if zlib.crc32(text.strip().lower().encode()) % 2 == (part == "unseen"):
                        yield Message(source, text, intent)


@contextmanager
def guided_chat(*, embeddings: bool) -> Iterator[Callable[[str], Answer]]:
    with (
        throwaway_shop() if embeddings else throwaway_shop(AGENT_EMBEDDINGS="off"),
        override_settings(CLERK=settings.CLERK | {"LIMITS": LIMITS}),
        closing(import_module("shop.project.evaluation.clerk").DemoClerk()),
    ):
        browser, users = Client(), import_string("shop.accounts.models.User").objects
        browser.force_login(users.get(email="shopper@example.com"))
        cookies = "; ".join(f"{name}={each.value}" for name, each in browser.cookies.items())
        server = Server(import_string("shop.project.asgi.site"))

        def ask(text: str) -> Answer:
            with closing(Chat(server.url, {"Cookie": cookies, "Origin": server.url})) as chat:
                return Answer.of(chat.say(text))

        try:
            yield ask
        finally:
            server.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--part", choices=["tuning", "unseen"], default="unseen")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth message")
    parser.add_argument("--keywords", action="store_true", help="without the embedding model")
    parser.add_argument("--misses", action="store_true", help="list the answers that do not fit")
    options = parser.parse_args()
    asked = list(messages(options.data, options.part))[:: options.every]
    with guided_chat(embeddings=not options.keywords) as ask:
        answered = [(message, ask(message.text)) for message in asked]
    print(f"{'set':18}{'messages':>9}{'fitting':>9}{'wrong action':>14}{'unanswered':>12}")
    for source, title in SETS.items():
        own = [(message, answer) for message, answer in answered if message.source == source]
        misses = [(message, answer) for message, answer in own if not message.is_fitted_by(answer)]
        wrong = sum(answer.is_action for _message, answer in misses)
        unanswered, count = sum(answer.name == "unanswered" for _, answer in own), len(own) or 1
        print(
            f"{title:18}{len(own):9}{1 - len(misses) / count:9.1%}"
            f"{wrong / count:14.1%}{unanswered / count:12.1%}"
        )
        for message, answer in misses if options.misses else ():
            print(f"    {message.intent}: {message.text[:100]!r} got {answer.name}")


if __name__ == "__main__":
    main()
