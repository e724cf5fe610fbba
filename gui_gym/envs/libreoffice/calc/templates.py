"""The list of Calc's templates."""

from gui_gym.envs.libreoffice.calc import formulas

TEMPLATES = (*formulas.TEMPLATES,)
