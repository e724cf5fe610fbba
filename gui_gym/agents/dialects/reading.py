"""Finding the calls in a model's reply. Code is parsed, and never run.

A reader returns every call or raises `ActionError`: it never skips one that it cannot read.
"""

import ast
import json
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gui_gym.errors import ActionError

_BARE_WORDS = ("WAIT", "DONE", "FAIL")
_FENCE = re.compile(r"```(?:python3?|py|text|json)?")
_LABEL = r"\**Action:\**\s*+(?=`*+(?:python)?\s*+\w++\s*+\()"
_NEXT_CALL = re.compile(r"(?<=\))[ \t]*+\n\s*+(?=\w++\()")
_LONE_TEXT = re.compile(r"(\w+)\((content)='(.*)'\)?", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}

# Python warns of escapes such as the \d of 'C:\docs', and then reads them as they were meant.
warnings.filterwarnings("ignore", module="<model reply>")


class Call(NamedTuple):
    """One action as the model wrote it."""

    name: str
    keywords: Mapping[str, Any]
    positional: Sequence[Any] = ()


def without_thinking(reply: str) -> str:
    """Leave out `<think>`. Some chat templates write the opening tag themselves."""
    _, closing, rest = reply.partition("</think>")
    if not closing and reply.lstrip().startswith("<think>"):
        return ""
    return (rest if closing else reply).strip()


def action_lines(reply: str) -> list[Call]:
    """Read gui-gym's own syntax, one action on each line."""
    lines = filter(str.strip, _after_label(reply).split("\n"))
    return [Call("action", {"text": line}) for line in lines]


def labelled_calls(reply: str) -> list[Call]:
    """Read the calls after `Action:`."""
    return _forgiving(_after_label(reply))


def tagged_calls(reply: str) -> list[Call]:
    """Read the calls inside `<action>`."""
    return [call for body in _between(reply, "<action>", "</action>") for call in _forgiving(body)]


def fenced_code(reply: str) -> list[Call]:
    """Read blocks of Python, and the words WAIT, DONE and FAIL."""
    parts = _FENCE.split(reply)
    if len(parts) % 2 == 0:
        raise ActionError("the code block is not closed")
    blocks = [part for place, part in enumerate(parts) if place % 2 or part.strip() in _BARE_WORDS]
    return [call for block in blocks or parts for call in _python(block)]


def tool_calls(reply: str) -> list[Call]:
    """Read each `<tool_call>`, whether it holds JSON or `<parameter=...>` tags."""
    calls = []
    for part in reply.split("<tool_call>")[1:]:
        body = part.partition("</tool_call>")[0].strip()
        arguments = _parameters(body) if body.startswith("<function=") else _json_arguments(body)
        calls.append(named_by("action", arguments))
    return calls


def named_by(key: str, arguments: Any) -> Call:
    """Read a mapping in which one entry names the action."""
    if not isinstance(arguments, dict) or not isinstance(arguments.get(key), str):
        raise ActionError(f'the call does not name its "{key}"')
    return Call(arguments[key], {name: value for name, value in arguments.items() if name != key})


def _json_arguments(body: str) -> Any:
    try:
        call = json.loads(body, strict=False)
    except (ValueError, RecursionError) as error:
        raise ActionError(f"the tool call is not valid JSON: {error}") from None
    return call.get("arguments") if isinstance(call, dict) else None


def _parameters(body: str) -> dict[str, str]:
    if not body.endswith("</function>") or body.count("<function=") > 1:
        raise ActionError("a tool call holds one whole <function>")
    pairs = (each.partition(">") for each in _between(body, "<parameter=", "</parameter>"))
    return {name: value.removeprefix("\n").removesuffix("\n") for name, _, value in pairs}


def _between(text: str, opening: str, closing: str) -> Iterator[str]:
    for part in text.split(opening)[1:]:
        body, closed, _ = part.partition(closing)
        if not closed:
            raise ActionError(f"{closing} is missing")
        yield body


def _after_label(reply: str) -> str:
    label = re.search(f"(?m)^{_LABEL}", reply) or re.search(rf"(?<!\S){_LABEL}", reply)
    command = reply[label.end() :] if label and not re.match(r"\w+\(", reply) else reply
    command = re.sub(rf"(?m)(?<=\))\.?\n+(?:Thought:.*\n+)?{_LABEL}", "\n", command)
    return re.sub(r"\A`+(?:python|text)?", "", command.strip()).rstrip("`. \n").strip()


def _forgiving(code: str) -> list[Call]:
    """Also accept what these models often write: a bare apostrophe, or no last parenthesis."""
    try:
        return _python(code)
    except ActionError:
        return [call for part in _NEXT_CALL.split(code.strip()) for call in _mended(part)]


def _mended(code: str) -> list[Call]:
    try:
        return _python(code + ")" * code.endswith("'"))
    except ActionError:
        lone = _LONE_TEXT.fullmatch(code)
        # What looks like a further argument or call must not be typed as text.
        if not lone or re.search(r"'\s*+(?:,\s*+\w++=|\))", lone[3]):
            raise
    text = re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[0]), lone[3])
    return [Call(lone[1], {lone[2]: text})]


def _python(code: str) -> list[Call]:
    code = code.strip("\n")
    code = textwrap.dedent(code) if code.startswith((" ", "\t")) else code
    try:
        statements = ast.parse(code, "<model reply>").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise ActionError(f"expected calls such as name(key=value), got {code!a:.80}") from None
    calls = []
    for statement in statements:
        match statement:
            case ast.Import() | ast.ImportFrom():
                pass
            case ast.Assign(targets=[ast.Attribute(ast.Name("pyautogui"), "PAUSE" | "FAILSAFE")]):
                pass
            case ast.Expr(ast.Name(word)) if word in _BARE_WORDS:
                calls.append(Call(word, {}))
            case ast.Expr(ast.Call(ast.Name("Sequence"), [], [ast.keyword(_, ast.List(members))])):
                calls += map(_call, members)
            case _:
                calls.append(_call(statement.value if isinstance(statement, ast.Expr) else None))
    return calls


def _call(node: ast.expr | None) -> Call:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("pyautogui" | "time"), name)):
            try:
                keywords = {str(each.arg): ast.literal_eval(each.value) for each in node.keywords}
                return Call(name, keywords, [ast.literal_eval(each) for each in node.args])
            except ValueError, TypeError, RecursionError, OverflowError:
                raise ActionError(f"{name:.40}: write each argument as a literal") from None
    raise ActionError("write only calls of actions: no prose, variables, loops or other code")
