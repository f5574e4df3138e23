"""Turn an OpenAPI document into tools, and look at them or talk to them."""

import argparse
import asyncio
import json
import logging
import os
import sys
from collections.abc import Sequence
from datetime import datetime

from agentcore import Agent, AgentError, Model, Toolbox, Tools, fetch_embedding_model, from_openapi
from agentcore.jsontext import size
from agentcore.models.dialects import DIALECTS
from agentcore.names import clip
from agentcore.terminal import converse, printable


def show_tools(options: argparse.Namespace) -> int:
    tools, dialect = _load(options), DIALECTS[options.dialect]
    listed = Toolbox(tools).search(options.search, 12) if options.search else tools
    functions = [dialect.function(tool) for tool in listed]
    if options.json:
        print(json.dumps(functions, indent=2))
        return 0
    width = max((len(tool.name) for tool in listed), default=0)
    print(f"{'tool':{width}}  {'effect':10}  {'bytes':>6}  operation")
    for tool, function in zip(listed, functions, strict=True):
        line = f"{tool.name:{width}}  {tool.effect:10}  {size(function):6,}  {tool.operation}"
        print(printable(line))
    for skipped in tools.skipped:
        print(printable(f"skipped {skipped.operation}: {clip(skipped.reason, 200)}"))
    total = sum(map(size, functions))
    print(f"{len(listed):,} tools, {total:,} bytes, {len(tools.skipped):,} skipped")
    return 0


def chat(options: argparse.Namespace) -> int:
    model, toolbox = Model.from_env(), Toolbox(_load(options))
    print(f"{len(toolbox):,} tools, and {model.name}. Ctrl-D ends the chat.")
    instructions = f"{options.instructions}\nToday is {datetime.now().astimezone():%A %Y-%m-%d}."
    return 0 if asyncio.run(converse(Agent(model, toolbox, instructions=instructions))) else 1


def fetch(options: argparse.Namespace) -> int:
    if fetch_embedding_model():
        print("The embedding model is ready.")
    else:
        print("There is no embedding model, so tools will be ranked by keywords alone.")
    return 0


def _load(options: argparse.Namespace) -> Tools:
    return from_openapi(
        options.spec,
        base_url=options.base_url,
        headers=dict(options.header),
        credentials=dict(options.credential),
        include=lambda operation: operation.path.startswith(tuple(options.path or [""])),
    )


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon:
        raise argparse.ArgumentTypeError("write it as 'Name: value'")
    return name.strip(), value.strip()


def _credential(text: str) -> tuple[str, str]:
    scheme, _, variable = text.partition("=")
    if variable not in os.environ:
        raise argparse.ArgumentTypeError("write it as SCHEME=VARIABLE, with that variable set")
    return scheme, os.environ[variable].strip()


def _parser() -> argparse.ArgumentParser:
    source = argparse.ArgumentParser(add_help=False)
    source.add_argument("spec", metavar="SPEC", help="the path or URL of an OpenAPI document")
    source.add_argument("--base-url", help="the API's address, instead of the document's")
    source.add_argument("--path", action="append", help="only operations under this path")
    source.add_argument(
        "-H",
        "--header",
        action="append",
        type=_header,
        default=[],
        help="'Name: value', sent with each call",
    )
    source.add_argument(
        "--credential",
        action="append",
        type=_credential,
        default=[],
        metavar="SCHEME=VARIABLE",
        help="a security scheme, and the environment variable that holds its secret",
    )

    parser = argparse.ArgumentParser("python -m agentcore", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    tools = commands.add_parser(
        "tools", parents=[source], help="list the tools, their sizes and what was skipped"
    )
    tools.add_argument("--dialect", choices=DIALECTS, default="openai")
    tools.add_argument("--search", metavar="TEXT", help="only the best matches for a request")
    tools.add_argument("--json", action="store_true", help="print them as a model gets them")
    tools.set_defaults(run=show_tools)
    talk = commands.add_parser(
        "chat", parents=[source], help="talk to the API, with the model that the environment names"
    )
    talk.add_argument("--instructions", default="", help="added to the model's instructions")
    talk.set_defaults(run=chat)
    commands.add_parser("fetch", help="download the embedding model").set_defaults(run=fetch)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    try:
        return int(options.run(options))
    except AgentError as error:
        print(printable(str(error)), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


if __name__ == "__main__":
    sys.exit(main())
