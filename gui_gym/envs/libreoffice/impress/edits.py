"""What can be asked of a talk. Each edit changes it, and says how an agent would."""

from collections.abc import Iterator

from gui_gym.actions import Action, Click, Type
from gui_gym.elements import Element
from gui_gym.envs.libreoffice.impress.talk import Talk
from gui_gym.envs.libreoffice.paragraphs import EMPHASES, FONT_ASPECTS
from gui_gym.envs.libreoffice.shared import keys, menu
from gui_gym.envs.parts import at, press, route
from gui_gym.envs.revision import Edit
from gui_gym.envs.task import Solution, View

_LOOKS = (*FONT_ASPECTS, "alignment", "box", "point_layout")


def go_to(number: int) -> Solution:
    """Return the route that shows a slide, and leaves the keyboard in the slide pane."""

    def thumbnail(view: View) -> Element:
        pane = min(each.box for each in view.find_all("document"))
        inside = [each for each in view.elements if pane.contains(*each.point)]
        return View(lambda: inside).find("group", index=number - 1)

    return press(thumbnail)


def delete_slide(talk: Talk) -> Edit:
    """Delete a slide."""
    section, slide = talk.take()
    number = talk.number(slide)
    talk.move(slide, None)
    request = talk.draw.choice(['Delete the slide "{}".', 'Remove the slide titled "{}".'])
    return Edit(
        route(go_to(number), keys("delete")),
        request=request.format(section.heading),
        slips={"only hidden": route(go_to(number), menu("Slide", "Hide Slide"))},
        other_routes={"the menu": route(go_to(number), menu("Slide", "Delete Slide"))},
    )


def hide_slide(talk: Talk) -> Edit:
    """Leave a slide out of the show."""
    section, slide = talk.take()
    slide.element.set("show", "0")
    request = talk.draw.choice(['Hide the slide "{}".', 'Mark the slide titled "{}" as hidden.'])
    return Edit(
        route(go_to(talk.number(slide)), menu("Slide", "Hide Slide")),
        request=request.format(section.heading),
        slips={"deleted": route(go_to(talk.number(slide)), keys("delete"))},
    )


def move_slide(talk: Talk) -> Edit:
    """Move a slide to the end, or the last one up."""
    section, slide = talk.take()
    number, last = talk.number(slide), len(talk.deck.slides)
    if number < last:
        target, item, place = last, "Slide to End", "to the end"
    else:
        target, item, place = last - 1, "Slide Up", "up by one place"
    talk.move(slide, target)
    request = talk.draw.choice(['Move the slide "{}" {}.', 'Shift the slide titled "{}" {}.'])
    moving = route(go_to(number), menu("Slide", "Move", item))
    return Edit(moving, request=request.format(section.heading, place))


def retitle_slide(talk: Talk) -> Edit:
    """Give a slide another title."""
    section, slide = talk.take()
    number = talk.number(slide)
    title = talk.draw.choice(["{} in {}", "{}: news from {}"]).format(
        section.heading, talk.report.city
    )
    slide.shapes.title.text = title
    request = talk.draw.choice(['Change the title of slide {} to "{}".', 'Retitle slide {} "{}".'])
    typing = route(Type(text=title), keys("escape"))
    return Edit(
        route(_into(number, section.heading), keys("ctrl+a"), typing),
        request=request.format(number, title),
        slips={"the old title kept": route(_into(number, section.heading), keys("end"), typing)},
    )


def emphasize_title(talk: Talk) -> Edit:
    """Make a title bold, italic or underlined."""
    section, slide = talk.take()
    aspect = talk.draw.choice(list(EMPHASES))
    chord, requests = EMPHASES[aspect]
    setattr(slide.shapes.title.text_frame.paragraphs[0].runs[0].font, aspect, True)
    return Edit(
        route(_into(talk.number(slide), section.heading), keys("ctrl+a", chord, "escape")),
        request=talk.draw.choice(requests).format(f'the title "{section.heading}"'),
    )


def add_point(talk: Talk) -> Edit:
    """Add a last bullet point."""
    section, slide = talk.take()
    point = talk.report.other_chore
    slide.placeholders[1].text_frame.add_paragraph().text = point
    request = talk.draw.choice(
        ['Add "{}" as the last point of the slide "{}".', 'Append a point "{}" to the slide "{}".']
    )
    inside = route(go_to(talk.number(slide)), _click_start(section.sentences[0]))
    return Edit(
        route(inside, keys("ctrl+end"), Type(text=f"\n{point}"), keys("escape")),
        request=request.format(point, section.heading),
        free=[(point, aspect) for aspect in FONT_ASPECTS],
    )


def add_slide(talk: Talk) -> Edit:
    """Insert a slide with a title and points."""
    section, before = talk.take()
    number, points = talk.number(before), talk.report.chores[: talk.draw.randint(2, 3)]
    title = talk.draw.choice(["Next steps", "Action items", "Still to do"])
    talk.move(talk.add_slide(title, points), number + 1)
    request = talk.draw.choice(
        [
            'Right after the slide "{}", add one with the title "{}" and these points: {}.',
            'Insert a slide directly after "{}". Title it "{}" and list, one to a line: {}.',
        ]
    )
    write = route(
        *(keys("ctrl+m"), _click_start("Click to add Title"), Type(text=title)),
        *(_click_start("Click to add Text"), Type(text="\n".join(points)), keys("escape")),
    )
    return Edit(
        route(go_to(number), write),
        request=request.format(section.heading, title, ", ".join(f'"{each}"' for each in points)),
        slips={"in another place": route(go_to(number - 1 if number > 2 else 3), write)},
        free=[(text, aspect) for text in (title, *points) for aspect in _LOOKS],
    )


def add_notes(talk: Talk) -> Edit:
    """Write a speaker's note."""
    section, slide = talk.take()
    note = talk.draw.choice(["Thank {}", "Hand over to {}", "Ask {} for details"])
    slide.notes_slide.notes_text_frame.text = note = note.format(section.person)
    request = talk.draw.choice(
        [
            'Give the slide "{}" the speaker notes "{}".',
            'In the notes of the slide "{}", write "{}".',
        ]
    )
    typing = route(_click_start("Click to add Notes"), Type(text=note), keys("escape"))
    write = route(menu("View", "Notes"), typing)
    return Edit(
        route(go_to(talk.number(slide)), write),
        request=request.format(section.heading, note),
        slips={"on the first slide": route(go_to(1), write)},
    )


def _into(number: int, title: str) -> Solution:
    return route(go_to(number), press(at("paragraph", title)))


def _click_start(text: str) -> Solution:
    """Return a click on a line's first word. One beside the text would not start editing it."""

    def follow(view: View) -> Iterator[Action]:
        box = view.find("paragraph", text).box
        yield Click(name=text, x=box.x + 2 * box.height, y=box.center[1])

    return follow
