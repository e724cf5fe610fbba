"""The list of Calc's templates."""

from gui_gym.envs.libreoffice.calc import (
    entries,
    exports,
    formats,
    formulas,
    questions,
    sheets,
    summaries,
)

TEMPLATES = tuple(
    template
    for theme in (formulas, entries, formats, sheets, summaries, exports, questions)
    for template in theme.TEMPLATES
)
