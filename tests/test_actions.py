import pytest
from hypothesis import strategies as st

from gui_gym import ActionError, actions, parse_action
from gui_gym.elements import Box, Element, format_tree, parse_tree
from gui_gym.keys import MODIFIERS, NAMED_KEYS
from gui_gym.parsing import MAX_ACTION_CHARACTERS
from tests.damage import cpu_seconds, damaged, fuzz

texts = st.text(max_size=30)
numbers = st.integers(-(10**6), 10**6) | st.floats(allow_nan=False, allow_infinity=False)
keys = st.sampled_from(NAMED_KEYS[4:]) | st.characters(min_codepoint=33, max_codepoint=126)
buttons = st.sampled_from(["left", "right", "middle"])
targets = st.one_of(
    st.fixed_dictionaries({"x": numbers, "y": numbers}, optional={"name": texts}),
    st.fixed_dictionaries({"id": st.integers(0, 10**6)}, optional={"name": texts}),
    st.fixed_dictionaries({"name": texts}),
)
chords = st.tuples(st.lists(st.sampled_from(MODIFIERS), unique=True), keys)
ARGUMENTS = {
    "click": {"button": buttons, "count": st.integers(1, 3)},
    "drag": {"to_x": numbers, "to_y": numbers},
    "scroll": {
        "direction": st.sampled_from(["up", "down", "left", "right"]),
        "amount": st.integers(1, 100),
    },
    "type": {
        "text": st.text(
            st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from("\n\t\\\"'")
        )
    },
    "key": {"keys": chords.map(lambda chord: "+".join([*chord[0], chord[1]]))},
    **{verb: {"button": buttons} for verb in ("mouse_down", "mouse_up")},
    **{verb: {"key": keys} for verb in ("key_down", "key_up")},
    "open_app": {"name": texts},
    "goto": {"url": texts},
    "wait": {"seconds": st.floats(0, 60)},
    "done": {"answer": texts},
    "fail": {"reason": texts},
}


@pytest.mark.parametrize("verb", actions.ACTION_TYPES)
def test_an_action_comes_back_from_its_one_line_of_text(verb, count):
    kind = actions.ACTION_TYPES[verb]
    aims = targets if issubclass(kind, actions.PointerAction) else st.just({})

    @fuzz(count(20, 200), aims, st.fixed_dictionaries(ARGUMENTS.get(verb, {})))
    def _(target, arguments):
        action = kind(**target, **arguments)
        assert parse_action(str(action)) == action
        assert len(str(action).splitlines()) == 1


PIECES = [
    *actions.ACTION_TYPES,
    *"()=,'\"\\ \n-.e1",
    "x=",
    "y=",
    "text=",
    "keys=",
    "id=",
    "\\u",
    "d83d",
    "+",
]


TEXTS = ['key(keys="Control + Page_Down")', "key_up(key='+')", "drag(id=1, to_x=2, to_y=3.5)"]


def test_any_text_is_an_action_or_refused_in_one_line(count):
    pieces = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)

    @fuzz(count(100, 5000), st.text() | pieces | damaged(TEXTS, ["\ud800", "İ"]))
    def _(text):
        try:
            outcome = str(parse_action(text))
        except ActionError as refusal:
            outcome = str(refusal)
        assert len(outcome.splitlines()) == 1


@pytest.mark.parametrize("opening", ["", "click(", "click(x=", 'type(text="', 'key(keys="'])
def test_the_longest_text_is_refused_quickly_whatever_it_repeats(opening):
    def refuse_all():
        for piece in ("a", " ", "1", "+", "\\\\", ")"):
            with pytest.raises(ActionError):
                parse_action(f'{opening}{piece * (MAX_ACTION_CHARACTERS // 2 - 20)}")')

    assert cpu_seconds(refuse_all) < 5


def test_a_damaged_tree_is_read_back_without_the_lines_that_are_no_elements(count):
    whole = Element(1, "button", 'a "b"\n', Box(1, 2, 3, 4), "é", ("focused",), 1)
    line = format_tree([whole])

    @fuzz(count(30, 2000), damaged([line]))
    def _(text):
        assert parse_tree(f"{text}\n{line}")[-1] == whole


@pytest.mark.parametrize(
    ("text", "action"),
    [
        (" Click ( x = 1 , y = 2.5, ) \n", actions.Click(x=1, y=2.5)),
        ("type(text='it\\'s\\n')", actions.Type(text="it's\n")),
        ('type(text="two\r\nlines")', actions.Type(text="two\nlines")),
        (r'type(text="\ud83d\udc4d \u00e9")', actions.Type(text="👍 é")),
        (r'type(text="C:\dir")', actions.Type(text="C:\\dir")),
        ('type(text="a)b, c=\\"")', actions.Type(text='a)b, c="')),
        ('key(keys="Control + Page Down")', actions.Key(keys="ctrl+pagedown")),
        ('key(keys="ctrl++")', actions.Key(keys="ctrl+plus")),
    ],
)
def test_spellings(text, action):
    assert parse_action(text) == action


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("clik(x=1, y=2)", "did you mean 'click'"),
        ("click(1, 2)", "expected key=number"),
        ("click(x=1)", "needs both x and y"),
        ("click()", "a target is needed"),
        ("click(id=1, x=1, y=1)", "not both"),
        ("click(id=1, id=2)", "given twice"),
        ("click(id=1, buton='left')", "did you mean 'button'"),
        ("click(x=1+1, y=2)", "expected key=number"),
        ("type(text=__import__('os'))", "expected key=number"),
        ("type(text=5)", "valid string"),
        (r'type(text="\u0008")', "cannot be typed"),
        (r'type(text="\ud83d")', "surrogate"),
        ('key(keys="ctrl+entr")', "did you mean 'enter'"),
        ('key(keys="a+b")', "modifiers and then one key"),
        ("wait(seconds=1e9)", "less than or equal to 60"),
        pytest.param(f'type(text="{"a" * 10_001}")', "at most 10000", id="long text"),
        ("done() done()", "expected key=number"),
        pytest.param("done(" + " " * MAX_ACTION_CHARACTERS + ")", "at most", id="too long"),
    ],
)
def test_a_refusal_names_its_cause(text, reason):
    with pytest.raises(ActionError, match=reason):
        parse_action(text)
