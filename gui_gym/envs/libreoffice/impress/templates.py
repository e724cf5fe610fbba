"""The Impress tasks: which edits each asks for, and the split that it belongs to."""

from collections.abc import Callable

from gui_gym.actions import Done
from gui_gym.envs.libreoffice.impress import edits
from gui_gym.envs.libreoffice.impress.reading import READER
from gui_gym.envs.libreoffice.impress.talk import Talk
from gui_gym.envs.libreoffice.shared import shows
from gui_gym.envs.parts import passing, route
from gui_gym.envs.revision import Edit
from gui_gym.envs.task import Draw, Split, Task, Template, template
from gui_gym.rewards import Guard, Milestone, State, answer_matches


@template("train")
def read_figure(draw: Draw) -> Task:
    """Answer a question from one of the slides."""
    talk = Talk(draw)
    section, slide = talk.take()
    other, _ = talk.take()
    sentence = next(each for each in section.sentences if f" {section.figure} " in each)
    facts = READER.saved(talk.start.files[talk.path])
    source = draw.choice(
        ["Look it up in the open presentation", "One of the slides has the answer"]
    )
    look = edits.go_to(talk.number(slide))

    def is_right(state: State) -> bool:
        return answer_matches(state.answer, section.figure)

    return Task(
        start=talk.start,
        instruction=f"{section.question} {source}. Change nothing. Answer with just the number.",
        evaluator=is_right,
        milestones=[
            passing("found", shows("paragraph", sentence)),
            Milestone("answered", is_right),
        ],
        guards=[Guard("nothing is changed", lambda state: READER.live(state) == facts)],
        solution=route(look, Done(answer=str(section.figure))),
        near_misses={"another slide's figure": route(look, Done(answer=str(other.figure)))},
    )


def _template(name: str, split: Split, *asked: Callable[[Talk], Edit]) -> Template:
    return Template(name, lambda draw: Talk(draw).task(*asked), split)


TEMPLATES = (
    read_figure,
    _template("delete-slide", "train", edits.delete_slide),
    _template("retitle-slide", "train", edits.retitle_slide),
    _template("add-slide", "train", edits.add_slide),
    _template("reorder-slides", "test", edits.move_slide, edits.hide_slide),
    _template(
        "prepare-talk",
        "test",
        *(edits.emphasize_title, edits.add_point, edits.move_slide, edits.add_notes),
    ),
)
