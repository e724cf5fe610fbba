import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui_gym import ActionError, actions, parse_action
from gui_gym.keys import MODIFIERS, NAMED_KEYS
from gui_gym.parsing import MAX_ACTION_CHARACTERS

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
@given(data=st.data())
def test_an_action_comes_back_from_its_one_line_of_text(verb, data):
    kind = actions.ACTION_TYPES[verb]
    target = data.draw(targets) if issubclass(kind, actions.PointerAction) else {}
    action = kind(**target, **data.draw(st.fixed_dictionaries(ARGUMENTS.get(verb, {}))))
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


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_an_action_or_refused_in_one_line(text):
    try:
        outcome = str(parse_action(text))
    except ActionError as refusal:
        outcome = str(refusal)
    assert len(outcome.splitlines()) == 1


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
        ("done() done()", "expected key=number"),
        pytest.param("done(" + " " * MAX_ACTION_CHARACTERS + ")", "at most", id="too long"),
    ],
)
def test_a_refusal_names_its_cause(text, reason):
    with pytest.raises(ActionError, match=reason):
        parse_action(text)
