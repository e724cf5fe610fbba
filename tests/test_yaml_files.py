import contextlib

import pytest

from gui_gym import yaml_files
from gui_gym.errors import ConfigError
from gui_gym.yaml_files import parse_yaml, read_mapping
from tests.damage import damaged, fuzz


def bomb(first, form):
    lines = (f"a{n + 1}: &a{n + 1} {form.replace('*', f'*a{n}, ' * 9)}\n" for n in range(12))
    return f"a0: &a0 {first}\n{''.join(lines)}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(bomb("[x]", "[*]"), "over 500,000 values", id="aliases"),
        pytest.param(bomb("{x: 1}", "{<<: [*]}"), "over 500,000 values", id="merges"),
        pytest.param(f"[&a {'x' * 10**5}, {'*a, ' * 100}]", "or 8 MB", id="long texts"),
        pytest.param("[" * 50 + "]" * 50, "nested more than 40 deep", id="deep"),
        ("&a [*a]", "nested more than"),
        ("a: !!int ''", "line 1, column 4: this is no int"),
        ("a: !!timestamp x", "this is no timestamp"),
        ("a: 1\na: 2", "line 2, column 1: a is given twice"),
        ("token: [hush", "line 2"),
    ],
)
def test_a_refusal_names_its_cause_and_quotes_no_value(text, cause):
    with pytest.raises(ConfigError, match=cause) as refusal:
        parse_yaml(text, "a.yaml")
    assert "hush" not in str(refusal.value)


def test_a_huge_file_is_refused(tmp_path):
    (path := tmp_path / "a.yaml").write_bytes(b"#" * (yaml_files.MAX_FILE_BYTES + 1))
    with pytest.raises(ConfigError, match="at most 1048576 bytes"):
        read_mapping(path)


def test_any_text_is_a_value_or_refused(count):
    sample = "a: &a {b: [1, 1:30, 2024-01-02, .5]}\nc:\n  <<: *a\n  d: |\n    e\n"
    tags = [f"!!{tag} " for tag in ("int", "float", "bool", "set", "omap", "binary", "map")]

    @fuzz(count(50, 3000), damaged([sample, sample.encode("utf-16")], [*tags, "*a", "? ", "= "]))
    def _(text):
        with contextlib.suppress(ConfigError):
            parse_yaml(text, "a.yaml")
