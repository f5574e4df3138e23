"""Adds to a document what a person would otherwise have to write: summaries, hints and files."""

import copy
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import inflection
from django.core.exceptions import FieldDoesNotExist
from django.utils import translation
from django.utils.text import capfirst
from rest_framework import generics, mixins, pagination, serializers

from agentcore import names
from agentcore.drf.schema import CRUD, KEY, Described, Drawn
from agentcore.openapi.bodies import MULTIPART
from agentcore.openapi.document import as_map

Spec = dict[str, Any]

_VERBS = {"GET": "Show", "POST": "Add", "PUT": "Edit", "PATCH": "Edit", "DELETE": "Delete"}
_PAGINATORS = (
    pagination.PageNumberPagination,
    pagination.LimitOffsetPagination,
    pagination.CursorPagination,
    type(None),
)


def complete(drawn: Drawn) -> None:
    """What the site has said itself stays."""
    operations = list(_operations(drawn))
    lists = [
        (path, spec, described)
        for method, path, spec, described in operations
        if method == "GET" and _is_list(drawn.document, spec)
    ]
    # Of a model's lists, the one with the shortest path is the likeliest to have them all.
    plain = sorted((each for each in lists if "{" not in each[0]), key=lambda each: len(each[0]))
    listings = {_model(d.gives): (spec, d) for _path, spec, d in reversed(plain) if _is_crud(d)}
    collections = {(_model(d.gives), _steps(p)[-1]) for _m, p, _s, d in operations if _is_crud(d)}
    homes = Counter(model for model, _step in collections)
    for method, path, spec, described in operations:
        model, view = _model(described.gives), described.view
        is_list = any(spec is each for _path, each, _described in lists)
        is_generic = isinstance(view, generics.GenericAPIView)
        hints: dict[str, Any] = {}
        if not spec.get("summary"):
            one, many = _nouns(path, model if homes[model] == 1 else None)
            has_patch = "patch" in drawn.document["paths"][path]
            verb = "Replace" if method == "PUT" and has_patch else _VERBS.get(method, method)
            if _is_crud(described):
                hints["noun"] = one
                spec["summary"] = f"List {many}" if is_list else f"{verb} {one}"
            else:
                spec["summary"] = _action_title(path, verb)
        if relations := _relations(described, listings):
            hints["relations"] = relations
        if is_list and is_generic and isinstance(view.paginator, _PAGINATORS):
            hints["paged"] = True
        if method in ("PUT", "PATCH", "DELETE") and _is_crud(described) and is_generic:
            hints["record"] = True
        if described.takes:
            _mark_files(drawn.document, spec, described.takes, creates=method == "POST")
        if hints:
            spec["x-agent"] = hints | as_map(spec.get("x-agent"))


def _operations(drawn: Drawn) -> Iterator[tuple[str, str, Spec, Described]]:
    for path, item in drawn.document["paths"].items():
        for method, spec in item.items():
            if described := drawn.described.get(as_map(spec).get(KEY, "")):
                yield method.upper(), path, spec, described


def _is_crud(described: Described) -> bool:
    """Whether it is one of DRF's six standard actions, on a view set or a generic view."""
    view = described.view
    if hasattr(view, "action"):
        return view.action in CRUD
    standard = (
        *(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.RetrieveModelMixin),
        *(mixins.UpdateModelMixin, mixins.DestroyModelMixin),
    )
    return isinstance(view, standard)


def _model(serializer: object) -> Any:
    return getattr(getattr(serializer, "Meta", None), "model", None)


def _steps(path: str) -> list[str]:
    steps = (step.partition("{")[0].strip(".") for step in path.split("/"))
    return [" ".join(names.words(step)) for step in steps if step] or ["root"]


def _nouns(path: str, model: Any) -> tuple[str, str]:
    """One of them and several. Two collections of one model are told apart by their paths."""
    step = _steps(path)[-1]
    if model is None:
        return inflection.singularize(step), step
    with translation.override(None):
        words = str(model._meta.verbose_name), str(model._meta.verbose_name_plural)
    one, many = (" ".join(w if w.isupper() else w.lower() for w in x.split()) for x in words)
    # Django's own plural only adds an s.
    return one, inflection.pluralize(one) if many == f"{one}s" else many


def _action_title(path: str, verb: str) -> str:
    """`POST /timers/{id}/restart/` is "Timer: restart", since the step may be a verb or a noun."""
    *above, last = _steps(path)
    if verb not in ("Show", "Add"):
        return f"{verb} {inflection.singularize(last) if path.rstrip('/')[-1:] == '}' else last}"
    if above and "}/" in path.rstrip("/"):
        return f"{capfirst(inflection.singularize(above[-1]))}: {last}"
    return f"Show {last}" if verb == "Show" else capfirst(last)


def _relations(
    described: Described, listings: Mapping[Any, tuple[Spec, Described]]
) -> dict[str, str]:
    """For each field that points to a model which the API lists: the list, and its rows' key."""
    found = {}
    for serializer in filter(None, (described.gives, described.takes)):
        for name, field in serializer.fields.items():
            relation = getattr(field, "child_relation", field)
            if not isinstance(relation, serializers.RelatedField):
                continue
            target = getattr(relation.queryset, "model", None)
            target = target or getattr(_model_field(serializer, field), "related_model", None)
            if target and target in listings:
                spec, listing = listings[target]
                if key := _key(relation, target, listing):
                    found[name] = f"{names.tool_name(spec['operationId'])}.{key}"
    return found


def _key(relation: serializers.RelatedField, target: Any, listing: Described) -> str | None:
    assert listing.gives
    fields = {name: each for name, each in listing.gives.fields.items() if not each.write_only}
    if isinstance(relation, serializers.HyperlinkedRelatedField):
        own = serializers.HyperlinkedIdentityField
        links = ((name, each) for name, each in fields.items() if isinstance(each, own))
        return next((name for name, each in links if each.view_name == relation.view_name), None)
    if isinstance(relation, serializers.SlugRelatedField):
        sources = {relation.slug_field}
    elif isinstance(relation, serializers.PrimaryKeyRelatedField):
        sources = {"pk", target._meta.pk.name}
    else:
        return None
    return next((name for name, each in fields.items() if each.source in sources), None)


def _model_field(serializer: serializers.Serializer, field: Any) -> Any:
    try:
        return (model := _model(serializer)) and model._meta.get_field(field.source)
    except FieldDoesNotExist:
        return None


def _mark_files(
    document: Spec, spec: Spec, takes: serializers.Serializer, *, creates: bool
) -> None:
    """By default a request is described as its response is, in which a file is a link."""
    fields = {name: each for name, each in takes.fields.items() if not each.read_only}
    files = [
        name
        for name, each in fields.items()
        if isinstance(getattr(each, "child", each), serializers.FileField)
    ]
    content = as_map(as_map(spec.get("requestBody")).get("content"))
    if not files or MULTIPART not in content:
        return
    for media in content.values():
        media["schema"] = copy.deepcopy(_followed(document, media.get("schema")))
        for name, part in as_map(media["schema"].get("properties")).items():
            if name in files:
                part.get("items", part)["format"] = "binary"
            elif creates and name in fields and _is_on_by_default(takes, fields[name]):
                # Beside a file, DRF takes a flag that is left out for an unticked box.
                part.setdefault("default", True)


def _is_on_by_default(serializer: serializers.Serializer, field: Any) -> bool:
    return getattr(_model_field(serializer, field), "default", None) is True


def _is_list(document: Spec, spec: Spec) -> bool:
    content = as_map(as_map(as_map(spec.get("responses")).get("200")).get("content"))
    schema = _followed(document, as_map(next(iter(content.values()), None)).get("schema"))
    rows = as_map(as_map(schema.get("properties")).get("results", schema))
    return rows.get("type") == "array"


def _followed(document: Spec, schema: Any) -> Spec:
    name = str(as_map(schema).get("$ref", "")).rpartition("/")[2]
    return as_map(as_map(document["components"].get("schemas")).get(name, schema))
