"""What providers refuse, written apart from the code that is meant to satisfy them."""

import hashlib
import itertools
import json
import re

import jsonschema_rs

GEMINI_KEYWORDS = {
    *("type", "format", "description", "nullable", "enum", "items", "properties", "required"),
    *("minItems", "maxItems", "minimum", "maximum", "anyOf"),
}
NOT_STRICT = {"allOf", "oneOf", "not", "if", "then", "else", "patternProperties", "default"}


class Refused(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refused(message)


def signature_of(thinking):
    return hashlib.sha256(thinking.encode()).hexdigest()


def check_request(seen, provider):
    require(seen.body.get("model"), "model is required")
    require(len(seen.functions) <= 128, "more than 128 tools")
    require(len(set(seen.tools)) == len(seen.tools), "two tools have one name")
    require(seen.functions or "tool_choice" not in seen.body, "tool_choice without tools")
    require(seen.body.get("tools") != [], "tools is empty")
    if provider == "openai":
        require("max_tokens" not in seen.body, "max_tokens is not supported with this model")
    for item in seen.body.get("input", ()):
        require(
            item.get("role") == "user" or "type" in item, "cannot determine the type of an item"
        )
        if item.get("type") == "reasoning":
            require(item.get("id"), "Missing required parameter: 'input[].id'")
            require(item.get("encrypted_content"), "Items are not persisted when `store` is false")
    for function in seen.functions:
        # On the Responses API a tool is strict unless it says otherwise.
        check_function({"strict": seen.api == "responses", **function}, provider)
    check_messages(seen.messages, provider)
    if seen.api == "messages":
        check_claude(seen.body)


def unmarked(value):
    if isinstance(value, dict):
        return {key: unmarked(each) for key, each in value.items() if key != "cache_control"}
    return [unmarked(each) for each in value] if isinstance(value, list) else value


def signature_after(body, count=None):
    """Claude signs its thinking together with all that came before."""
    before = [body["system"], body.get("tools"), body["messages"][:count]]
    return signature_of(json.dumps(unmarked(before), sort_keys=True))


def check_claude(body):
    require(body.get("max_tokens"), "max_tokens: Field required")
    require(json.dumps(body).count('"cache_control"') <= 4, "more than 4 cache_control blocks")
    for number, message in enumerate(body["messages"]):
        kinds = [block["type"] for block in message["content"]]
        results = kinds.count("tool_result")
        require(kinds and "tool_result" not in kinds[results:], "results must come first")
        for block in message["content"]:
            require(block.get("text", "-").strip(), "text content blocks must be non-empty")
            require(re.fullmatch(r"[\w-]+", block.get("id", "-"), re.A), "a bad tool_use id")
            if block["type"] == "thinking":
                is_bound = block["signature"] == signature_after(body, number)
                require(is_bound, "The block is bound to a different conversation")


def check_messages(messages, provider):
    said = [m for m in messages if m["role"] != "system"]
    require(said and said[0]["role"] == "user", "the first message must be the user's")
    require(all(m["role"] != "system" for m in messages[1:]), "a system message comes late")
    require(said[-1]["role"] != "assistant", "the last message is the assistant's")
    for before, after in itertools.pairwise(message["role"] for message in said):
        # Mistral's rule, and that of its chat templates, which any server may be running.
        require(after != "user" or before == "assistant", f"role 'user' after role '{before}'")
    unanswered, ids = set(), set()
    for message in said:
        if message["role"] == "tool":
            require(message["tool_call_id"] in unanswered, "a result without its call")
            require(isinstance(message["content"], str), "a result must be text")
            unanswered.remove(message["tool_call_id"])
            continue
        require(not unanswered, "a call without its result")
        calls = message.get("tool_calls") or []
        require(message.get("content") or calls, "an empty message")
        if message["role"] == "assistant" and provider == "deepseek":
            require("reasoning_content" in message, "reasoning_content must be passed back")
        for detail in message.get("reasoning_details", ()):
            if detail.get("format") == "anthropic-claude-v1" and "data" not in detail:
                is_signed = detail.get("signature") == signature_of(detail.get("text", ""))
                require(is_signed, "Invalid `signature` in `thinking` block")
        if calls and provider == "gemini":
            require("extra_content" in calls[0], "a function call lacks its thought_signature")
        for call in calls:
            require(call["id"] and call["id"] not in ids, "a call's id is empty or used twice")
            require(re.fullmatch(r"[\w-]{1,64}", call["function"]["name"], re.A), "a bad call name")
            try:
                require(
                    isinstance(json.loads(call["function"]["arguments"]), dict), "not an object"
                )
            except ValueError:
                raise Refused("a call's arguments are not JSON") from None
            ids.add(call["id"])
            unanswered.add(call["id"])
    require(not unanswered, "a call without its result")


def check_function(function, provider):
    name, root = function["name"], function.get("parameters")
    require(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.A), f"a bad tool name: {name}")
    require(len(function.get("description", "")) <= 1024, f"{name}: the description is too long")
    if root is None:
        return
    require(jsonschema_rs.meta.is_valid(root), f"{name}: not a JSON Schema")
    require(root.get("type") == "object", f"{name}: the root must be an object")
    require("properties" in root, f"{name}: the root has no properties")
    require(not root.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}, f"{name}: a root union")
    nodes = list(walk(root))
    for node, depth in nodes:
        try:
            check_node(node, provider)
            if function.get("strict"):
                check_strict(node, depth)
        except Refused as refusal:
            raise Refused(f"{name}: {refusal}: {json.dumps(node)[:200]}") from None
    if function.get("strict"):
        require(sum(len(node.get("enum", ())) for node, _ in nodes) <= 1000, "too many enum values")


def check_node(node, provider):
    require("$ref" not in node, "an unresolved reference")
    require("array" not in kinds(node) or "items" in node, "an array needs items")
    for name in node.get("properties", ()):
        require(re.fullmatch(r"[\w.-]{1,64}", name, re.A), "a bad property name")
    if provider == "gemini":
        require(node.keys() <= GEMINI_KEYWORDS, "an unknown keyword")
        if "anyOf" in node:
            require(len(node) == 1, "anyOf must stand alone")
            return
        require(isinstance(node.get("type"), str) and node["type"] != "null", "one type is needed")
        require(node["type"] != "object" or node.get("properties"), "properties must not be empty")
        require(node["type"] == "object" or "properties" not in node, "properties on a non-object")
        require(all(isinstance(v, str) and v for v in node.get("enum", ())), "an enum of non-text")
        require(node.get("format", "date-time") == "date-time", "an unknown format")
        require(set(node.get("required", ())) <= set(node.get("properties", ())), "undefined name")
    if provider in ("local", "ollama"):
        require(re.fullmatch(r"\^.*\$", node.get("pattern", "^$")), "a pattern must be anchored")
        counts = (node.get(key, 0) for key in ("minLength", "maxLength", "minItems", "maxItems"))
        require(max(counts) < 2000, "too many repetitions")


def check_strict(node, depth):
    require(depth <= 10, "nested too deep")
    require(not node.keys() & NOT_STRICT, "a keyword that strict mode lacks")
    require("type" in node or "anyOf" in node, "a type is needed")
    if "object" in kinds(node):
        require(node.get("additionalProperties") is False, "additionalProperties must be false")
        require(set(node.get("required", ())) == set(node["properties"]), "every field is required")


def kinds(node):
    kind = node.get("type", [])
    return [kind] if isinstance(kind, str) else kind


def walk(node, depth=1):
    yield node, depth
    for branch in node.get("anyOf", ()):
        yield from walk(branch, depth)
    inner = [
        *node.get("properties", {}).values(),
        node.get("items"),
        node.get("additionalProperties"),
    ]
    for child in inner:
        if isinstance(child, dict):
            yield from walk(child, depth + 1)
