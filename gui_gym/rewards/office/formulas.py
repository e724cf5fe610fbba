"""Evaluating the formula of a conditional format, whose outcome no file stores."""

import re
from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from gui_gym.errors import BackendError
from gui_gym.rewards.office.cells import Area, Position, Value
from gui_gym.rewards.office.files import UnreadableError, parsing
from gui_gym.rewards.office.functions import FUNCTIONS, OPERATORS

if TYPE_CHECKING:
    from gui_gym.rewards.office.workbook import Sheet

MOST_STEPS = 5_000_000
"""The limit on the operations and cell reads that one sheet's conditions may take."""

_PRECEDENCE = {"^": 5, "*": 4, "/": 4, "+": 3, "-": 3, "&": 2}
_COMPARISON, _PREFIX = 1, 6
_CORNER = re.compile(r"(\$?[A-Z]+)?(\$?\d+)?")
_STEPS_PER_CHARACTER = 2
_SPREADSHEET_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

_Formula = Callable[[Position], Any]


class _Range(NamedTuple):
    sheet: Sheet
    area: Area


class Calculator:
    """Reads one sheet's values for its conditions, within a budget."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._steps = 0
        self._results: dict[tuple[Any, ...], Any] = {}
        self._tokens: deque[Token] = deque()
        self._origin = (1, 1)

    def within(self, area: Area, sheet: Sheet | None = None) -> dict[Position, Value]:
        """Return the values in a range, without blanks."""
        values = (sheet or self._sheet).values
        self._spend(min(area.size, len(values)) + 1)
        return {position: values[position] for position in area.among(values)}

    def condition(self, formula: str, origin: Position) -> Callable[[Position], bool]:
        """Turn a formula that is written for the cell `origin` into a test of any cell."""
        self._spend(_STEPS_PER_CHARACTER * len(formula))
        self._origin = origin
        with parsing(self._sheet.package.source, TokenizerError):
            tokens = Tokenizer(f"={formula}").items
            self._tokens = deque(token for token in tokens if token.type != Token.WSPACE)
            self._tokens.append(Token("", Token.PAREN, Token.CLOSE))
            compiled = self._expression()

        def holds(position: Position) -> bool:
            value = self._attempt(compiled, position)
            return isinstance(value, int | float) and value != 0

        return holds

    def _expression(self, weakest: int = _COMPARISON) -> _Formula:
        left = self._operand()
        while self._tokens[0].type == Token.OP_POST:
            self._tokens.popleft()
            left = self._call(OPERATORS["/"], left, lambda _: 100)
        while (sign := self._tokens[0]).type == Token.OP_IN:
            if (strength := _PRECEDENCE.get(sign.value, _COMPARISON)) < weakest:
                break
            self._tokens.popleft()
            left = self._call(_known(OPERATORS, sign.value), left, self._expression(strength + 1))
        return left

    def _operand(self) -> _Formula:
        token = self._tokens.popleft()
        if token.type == Token.OP_PRE:
            return self._call(OPERATORS[token.value], lambda _: 0, self._expression(_PREFIX))
        if token.subtype == Token.OPEN:
            return self._counted(self._function(token.value.rstrip("(").upper(), self._arguments()))
        if token.subtype == Token.RANGE:
            return self._reference(token.value)
        if token.subtype == Token.ERROR:
            return lambda _: float(token.value)
        constants: dict[str, Callable[[str], Value]] = {
            Token.NUMBER: float,
            Token.LOGICAL: lambda text: text == "TRUE",
            Token.TEXT: lambda text: text[1:-1].replace('""', '"'),
        }
        constant = _known(constants, token.subtype)(token.value)
        return lambda _: constant

    def _arguments(self) -> list[_Formula]:
        arguments = []
        while self._tokens[0].subtype != Token.CLOSE:
            arguments.append(self._expression())
            if self._tokens[0].type == Token.SEP:
                self._tokens.popleft()
        self._tokens.popleft()
        return arguments

    def _function(self, name: str, arguments: list[_Formula]) -> _Formula:
        if not name:
            return arguments[0]
        if name in ("ROW", "COLUMN"):
            axis = name == "COLUMN"
            return lambda at: (arguments[0](at).area if arguments else at)[axis]
        if name == "IF":
            test, then, otherwise = [*arguments, self._call(FUNCTIONS["FALSE"])][:3]
            return lambda at: (then if self._value(test(at)) else otherwise)(at)
        if name == "ISERROR":
            return lambda at: isinstance(self._attempt(arguments[0], at), Exception)
        if name in ("ISNUMBER", "ISTEXT", "ISBLANK"):
            return lambda at: FUNCTIONS[name](self._attempt(arguments[0], at))
        return self._call(_known(FUNCTIONS, name), *arguments)

    def _counted(self, formula: _Formula) -> _Formula:
        def counted(position: Position) -> Any:
            self._spend(1)
            return formula(position)

        return counted

    def _reference(self, text: str) -> _Formula:
        names, origin = self._sheet.book.defined_names, self._origin
        sheet_name, _, cells = names.get(text, text).rpartition("!")
        sheet = self._sheet.book.sheet(sheet_name.strip("'").replace("''", "'") or self._sheet.name)
        corners = [_CORNER.fullmatch(corner) for corner in (cells.split(":") * 2)[:2]]
        if sheet is None or not all(corners):
            raise BackendError(f"a conditional format refers to {text!r:.60}, which is not known")
        area = Area.parse(cells)
        moves = [part[:1] not in "$" for each in corners if each for part in each.groups("")[::-1]]

        def locate(at: Position) -> _Range:
            shifts = (at[0] - origin[0], at[1] - origin[1]) * 2
            edges = zip(area, moves, shifts, strict=True)
            return _Range(sheet, Area(*(edge + moves * shift for edge, moves, shift in edges)))

        return locate

    def _call(self, function: Callable[..., Any], *arguments: _Formula) -> _Formula:
        def call(position: Position) -> Any:
            self._spend(len(arguments))
            values = [argument(position) for argument in arguments]
            if not any(isinstance(each, _Range) and each.area.size > 1 for each in values):
                return function(*map(self._value, values))
            # MAX($A$1:$A$9999) is the same for every cell, so it is worked out once.
            key = (function, *values)
            if key not in self._results:
                self._results[key] = function(*map(self._value, values))
            return self._results[key]

        return call

    def _value(self, value: Any) -> Any:
        if not isinstance(value, _Range):
            return value
        if value.area.size > 1:
            return tuple(self.within(value.area, value.sheet).values())
        cell = value.sheet[value.area[:2]]
        if cell.stored_as == "e":
            raise ValueError(cell.value)
        return cell.value

    def _attempt(self, formula: _Formula, position: Position) -> Any:
        try:
            return self._value(formula(position))
        except _SPREADSHEET_ERRORS as error:
            return error

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            cause = f"its conditional formats take over {MOST_STEPS:,} steps"
            raise UnreadableError(self._sheet.package.source, cause)


def _known(table: Mapping[str, Callable[..., Any]], name: str) -> Callable[..., Any]:
    if name not in table:
        raise BackendError(f"a conditional format uses {name!r:.40}, which cannot be evaluated")
    return table[name]
