"""Reading action text. It is matched against a flat grammar and never executed."""

import re

from pydantic import ValidationError

from gui_gym.actions import ACTION_TYPES, Action
from gui_gym.config import unknown
from gui_gym.errors import ActionError

MAX_ACTION_CHARACTERS = 200_000

_CALL = re.compile(r"(\w++)\s*+\((.*)\)", re.DOTALL)
_ARGUMENT = re.compile(
    r"""(?P<key>\w++) \s*+ = \s*+
        (?: (?P<string> "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' )
          | (?P<integer> [-+]?\d{1,18}+ )
          | (?P<real> [-+]? (?:\d++\.?\d*+ | \.\d++) (?:[eE][-+]?\d++)? ) )
        \s*+ (?:,\s*+|\Z)""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|([\\"'ntrbf]))""")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


def parse_action(text: str) -> Action:
    """Read text such as `click(x=10, y=20)`, or raise `ActionError` with a one-line reason."""
    if len(text) > MAX_ACTION_CHARACTERS:
        raise ActionError(f"an action may have at most {MAX_ACTION_CHARACTERS} characters")
    call = _CALL.fullmatch(text.strip())
    if not call:
        raise ActionError(f"expected one action such as click(x=10, y=20), got {text!a:.80}")
    kind = ACTION_TYPES.get(call[1].lower())
    if not kind:
        raise ActionError(unknown("action", call[1], ACTION_TYPES))
    arguments = _read_arguments(call[2].strip(), kind)
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join([kind.verb, *map(str, problem["loc"])])
        raise ActionError(f"{place}: {problem['msg'].removeprefix('Value error, ')}") from None


def _read_arguments(text: str, kind: type[Action]) -> dict[str, str | float]:
    arguments: dict[str, str | float] = {}
    position = 0
    while position < len(text):
        argument = _ARGUMENT.match(text, position)
        if not argument:
            raise ActionError(
                f'{kind.verb}: expected key=number or key="text" at {text[position:]!a:.60}; '
                f"its keys are: {', '.join(kind.model_fields) or 'none'}"
            )
        key = argument["key"]
        if key not in kind.model_fields:
            raise ActionError(f"{kind.verb}: {unknown('argument', key, kind.model_fields)}")
        if key in arguments:
            raise ActionError(f"{kind.verb}: {key} is given twice")
        if argument["string"]:
            arguments[key] = _unescape(argument["string"][1:-1])
        else:
            arguments[key] = (
                int(argument["integer"]) if argument["integer"] else float(argument["real"])
            )
        position = argument.end()
    return arguments


def _unescape(text: str) -> str:
    text = _ESCAPE.sub(
        lambda escape: chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2]),
        text,
    )
    try:
        # JSON writes a character beyond U+FFFF as two escapes, which this joins.
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise ActionError("the text holds half of a surrogate pair") from None
