"""Programs listed in a YAML file, run with no shell and with limits on time and output."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentcore import names, yamltext
from agentcore.errors import Fault, InvalidCall, SourceError
from agentcore.jsontext import encode, json_or_text
from agentcore.names import nearest
from agentcore.openapi.styles import text_of
from agentcore.redaction import redact, spellings
from agentcore.schemas import Schema
from agentcore.schemas.keywords import TYPES
from agentcore.schemas.normalising import normalise
from agentcore.sources import HIDDEN, Skipped, Tools, hinted, processes
from agentcore.tool import Arguments, Result, Tool

_PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w-]*)\}")
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "SYSTEMROOT")
_KEYS = (
    *("command", "description", "parameters", "timeout", "max_output", "env"),
    *(
        "effect",
        "pinned",
        "listed",
        "examples",
        "preview",
        "title",
        "group",
        "omit",
        "secret",
        "reveal",
        "card",
        "text",
    ),
)


def from_scripts(
    path: str | os.PathLike[str], *, group: str | None = None, prefix: str = ""
) -> Tools:
    """A tool for each entry under `scripts:`. A mistake in the file raises `SourceError`."""
    file = Path(path).expanduser().resolve()
    try:
        listing = yamltext.load(file.read_bytes(), str(file))
    except OSError as error:
        raise SourceError(f"Cannot read {file}: {error.strerror}.") from None
    if not isinstance(listing, dict) or not isinstance(listing.get("scripts"), dict):
        raise SourceError(f"{file} must have `scripts:`, with an entry for each script's name.")
    tools = Tools()
    for name, entry in listing["scripts"].items():
        try:
            script = _Script.of(entry, file.parent)
            if entry.get("effect") == HIDDEN:
                tools.skipped.append(Skipped(name, "It is hidden."))
                continue
            fields: dict[str, Any] = {
                "description": names.title(name),
                "title": names.title(name),
                "group": group or file.stem,
            }
            fields |= hinted(entry, prefix=prefix)
        except SourceError as error:
            raise SourceError(f"{file}, script {name}: {error}") from None
        tools.append(script.as_tool(names.tool_name(prefix + name), fields))
    return tools


@dataclass(frozen=True)
class _Script:
    command: list[list[str]]
    """Groups of words. A group is left out whole if one of its arguments is not given."""
    schema: Schema
    folder: Path
    env: list[str]
    timeout: float
    max_output: int

    @classmethod
    def of(cls, entry: Any, folder: Path) -> "_Script":
        if not isinstance(entry, dict):
            raise SourceError("It must be a mapping, with a `command`.")
        for key in entry.keys() - set(_KEYS):
            raise SourceError(f"`{key}` is not a setting. Did you mean `{nearest(key, _KEYS)[0]}`?")
        schema, words, env = (
            _schema(entry.get("parameters") or {}),
            entry.get("command"),
            entry.get("env", []),
        )
        if not isinstance(words, list) or not words or not isinstance(words[0], str):
            raise SourceError('`command` must be a list of words, such as [wc, -l, "{file}"].')
        groups = [word if isinstance(word, list) else [word] for word in words]
        if any(isinstance(word, dict | list) for group in groups for word in group):
            raise SourceError('Put quotes round a placeholder in `command`: "{name}".')
        command = [[text_of(word) for word in group] for group in groups]
        if _PLACEHOLDER.search(words[0]):
            raise SourceError("An argument may not choose the program.")
        for name in _PLACEHOLDER.findall(" ".join(word for group in command for word in group)):
            if name not in schema["properties"]:
                raise SourceError(f"`command` uses {{{name}}}, which is not in `parameters`.")
        if not isinstance(env, list):
            raise SourceError("`env` must list the names of the variables to pass on.")
        timeout, max_output = entry.get("timeout", 30), entry.get("max_output", 100_000)
        if not all(type(limit) in (int, float) and limit > 0 for limit in (timeout, max_output)):
            raise SourceError(
                "`timeout` (seconds) and `max_output` (bytes) must be positive numbers."
            )
        return cls(command, schema, folder, list(map(str, env)), timeout, int(max_output))

    def as_tool(self, name: str, fields: dict[str, Any]) -> Tool:
        return Tool(name=name, run=self.run, load_schema=lambda: self.schema, **fields)

    async def run(self, arguments: Arguments, *_: object) -> Result:
        properties = self.schema["properties"]
        values = {
            n: field["default"] for n, field in properties.items() if "default" in field
        } | arguments
        words = list(self._words(values))
        env = {name: os.environ[name] for name in (*_INHERITED, *self.env) if name in os.environ}
        try:
            ran = await processes.run(
                words,
                encode(values),
                folder=self.folder,
                env=env,
                seconds=self.timeout,
                limit=self.max_output,
            )
        except OSError as error:
            return Result(ok=False, data=f"{words[0]} could not be started: {error.strerror}.")
        secrets = spellings(env[name] for name in self.env if name in env)
        out, errors = (
            redact(s, secrets)[: self.max_output].decode(errors="replace").strip()
            for s in (ran.out, ran.errors)
        )
        if ran.stopped:
            return Result(ok=False, data={"stopped": ran.stopped, "output": out})
        if ran.code:
            return Result(ok=False, data={"exit_code": ran.code, "output": out, "errors": errors})
        return Result(True, json_or_text(out) if out else None)

    def _words(self, values: Arguments) -> Iterator[str]:
        options_ended = False
        for group in self.command:
            used = [name for word in group for name in _PLACEHOLDER.findall(word)]
            switches = [n for n in used if len(group) > 1 and isinstance(values.get(n), bool)]
            if any(values.get(n) in (None, []) for n in used) or not all(
                values[n] for n in switches
            ):
                continue
            for word in group:
                whole = _PLACEHOLDER.fullmatch(word)
                if whole and whole[1] in switches:
                    continue
                if whole and isinstance(items := values[whole[1]], list):
                    yield from (_filled(word, {whole[1]: item}, options_ended) for item in items)
                else:
                    yield _filled(word, values, options_ended)
                options_ended |= word == "--"


def _filled(word: str, values: Arguments, options_ended: bool) -> str:
    text = _PLACEHOLDER.sub(lambda match: text_of(values[match[1]]), word)
    if first := _PLACEHOLDER.search(word):
        is_number = type(values[first[1]]) in (int, float)
        if text.startswith("-") and not (word.startswith("-") or options_ended or is_number):
            raise InvalidCall(
                [Fault(first[1], 'must not start with "-", which would make it an option')]
            )
        if "\0" in text:
            raise InvalidCall([Fault(first[1], "must not hold a NUL character")])
    return text


def _schema(parameters: Any) -> Schema:
    if not isinstance(parameters, dict):
        raise SourceError("`parameters` must map each name to its type or JSON Schema.")
    fields = {name: f if isinstance(f, dict) else {"type": f} for name, f in parameters.items()}
    for name, field in fields.items():
        if field.get("type") not in TYPES and "enum" not in field:
            raise SourceError(f"The parameter {name} needs a type: {', '.join(TYPES[:-1])}.")
    required = [
        n for n, f in fields.items() if "default" not in f and f.get("required") is not False
    ]
    schema = {
        "type": "object",
        "properties": fields,
        "required": required,
        "additionalProperties": False,
    }
    return {"properties": {}, **normalise(schema)}
