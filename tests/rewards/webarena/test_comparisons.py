import pytest

from gui_gym.rewards.webarena.addresses import address_passes
from gui_gym.rewards.webarena.spec import Wanted
from gui_gym.rewards.webarena.text import answer_passes, page_passes
from gui_gym.rewards.webarena.upstream import Rules
from tests.damage import cpu_seconds, damaged, fuzz

WEBARENA, LITE = Rules(is_lite=False), Rules(is_lite=True)
QUESTION = "How many commits did Ada make on 3/2?"
MANY_NAMES = ", ".join(f"{first}a {last}son" for first in "BCDEFG" for last in "HIJKL")


def including(*items, **more):
    return Wanted(must_include=list(items), **more)


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        (including("0"), ["0", "$0.00", "There are 0."], ["10", "0 or 5", "", "0.5", "NaN"]),
        (including("12"), ["12", "12 commits on 3/2"], ["112", "1.2", "-12", "11, 12, 13", "1+11"]),
        (including("2"), ["Ada made 2 commits on 3/2"], ["none on 3/2", "2 3", QUESTION]),
        (including("170"), ["#000000170"], ["1700", "170 or 189"]),
        (including("3053.97"), ["$3,053.97"], ["3053.975", "53.97", "-$3053.97"]),
        (including("0.14", "745.00"), ["$0.14-$745", "745 to .14"], ["0.14", "0.14, 85, 745"]),
        (including("40.442", "-79.939"), ["40.4424191, -79.9397388"], ["40.442, 79.939", "40.44"]),
        (including("65 |OR| 3"), ["65%", "3 out of 5"], ["653", "4", "1 out of 3"]),
        (including("Yes"), ["Yes, it can."], ["eyes", "Yes or no", "No"]),
        (including("Lo", "Chen"), ["chen and LO"], ["Lopez, Chen", f"Lo, Chen, {MANY_NAMES}"]),
        (including("Inn", "2.0km"), ["The Inn, 2 km"], ["Inn, 12.0km", "Inn 2.0 miles"]),
        (including("Ada", must_exclude=["Bo"]), ["Ada", "Ada, Bob"], ["Ada, Bo"]),
        (including("???"), ["It says ???"], ["?", ""]),
        (Wanted(exact_match="Lumaflex™ Band"), [' "lumaflex band". '], ["Lumaflex", "A Lumaflex Band"]),
        (Wanted(exact_match="1.7km"), ["1.7 km"], ["17km", "1.7", "1.7km or 2km"]),
        (Wanted(exact_match="a |OR| b"), ["a", "B"], ["a b", "a |OR| b"]),
        (Wanted(exact_match="???"), ["???"], ["", "!"]),
    ],
)  # fmt: skip
def test_answers(wanted, right, wrong):
    assert [each for each in right + wrong if answer_passes(each, wanted, QUESTION)] == right


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        (including("20"), ["20", "20.00%", "#00020"], ["100 200", "120", "20.5", "1.20"]),
        (including("relation", "long |OR| far"), ["Far relationships"], ["relation", "long"]),
        (including("@vinta"), ["@vinta, hi"], ["@vintage", "@vinta-bot"]),
        (including("Doesn’t work"), ["doesn't\n work"], ["does not work"]),
        (Wanted(must_exclude=["spam"]), ["ham"], ["Spam"]),
        (Wanted(exact_match="\nEnjoying life\n"), ["enjoying life "], ["Enjoying life!", ""]),
    ],
)
def test_pages(wanted, right, wrong):
    assert [each for each in right + wrong if page_passes(each, wanted)] == right


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("/report/viewed/", ["/report/viewed", "/report/viewed/key/9?a=1#b"], ["/report/viewed2"]),
        ("/issues/1", ["/issues/1"], ["/issues/12", "/x/issues/1", "/?next=/issues/1", "/issues"]),
        ("/f/diy", ["/f/DIY/7/shelf"], ["/f/diyers"]),
        ("/s?q=night%20guard%20&by=price", ["/s?by=price&q=Night+guard&page=1"], ["/s?q=night+guard"]),
        ("/s?tag[]=bug", ["/s?tag%5B%5D=bug"], ["/s?tag[]=bugs", "/s?tag[]=bug&tag[]=other"]),
    ],
)  # fmt: skip
def test_addresses(reference, right, wrong):
    site = "http://localhost:80"
    passing = [x for x in right + wrong if address_passes("http://127.0.0.1" + x, site + reference)]
    assert passing == right
    assert not address_passes("http://127.0.0.1:8023" + right[0], site + reference)


def test_an_exact_address_allows_nothing_more():
    found = ["http://a.test/1/#top", "http://a.test/1/edit", "http://a.test/1?x=2", "about:blank"]
    assert [x for x in found if address_passes(x, "http://a.test/1", exactly=True)] == found[:1]


@pytest.mark.parametrize(
    ("answer", "wanted", "in_webarena", "in_lite"),
    [
        ("112", including("12"), True, True),
        ("15", including("5"), False, True),
        ("It is 5, or (6).", including("5"), True, True),
        ("$0.00", including("0"), False, True),
        ("65", including("65 |OR| 3"), False, True),
        (" Yes ", Wanted(exact_match="yes"), True, False),
        ("Ada", including("Ada", must_exclude=["Bo"]), True, False),
        ("Ada, Bo", including("Ada", must_exclude=["Bo"]), True, True),
    ],
)
def test_upstreams_rules_keep_their_faults(answer, wanted, in_webarena, in_lite):
    assert [each.answer_passes(answer, wanted) for each in (WEBARENA, LITE)] == [
        in_webarena,
        in_lite,
    ]


def test_upstreams_addresses_and_pages_keep_their_faults():
    def verdicts(address, *references):
        return [x.address_passes(address, references, exactly=False) for x in (WEBARENA, LITE)]

    assert verdicts("http://a/issues/12", "http://a/issues/1") == [True, True]
    assert verdicts("http://a/?x=1", "http://a/?x=1", "http://a/?y=2") == [False, True]
    assert verdicts("http://a/?y=2&x=1", "http://a/?x=1&y=2") == [True, False]
    assert [x.page_passes("R&amp;D", including("R&D")) for x in (WEBARENA, LITE)] == [True, False]


@pytest.mark.parametrize("piece", ["1", "1,", "0", "111,", "a "])
def test_the_longest_texts_take_no_time(piece):
    def compare():
        answer = piece * (10_000 // len(piece))
        assert not answer_passes(answer, including("7", "40.442"), QUESTION)
        assert not page_passes(piece * 200_000, including("7"))

    assert cpu_seconds(compare) < 2


def test_any_text_and_address_get_a_verdict(count):
    texts = damaged(["-$3,053.97 out of 5", "Yes |OR| @ada"], ["\u0663", "\u00b2", "\u2122"])
    address = "http://a.test/f/1?q=a+b"

    @fuzz(count(100, 5000), texts, texts, damaged([address[14:]]))
    def check(said, reference, path):
        wanted = Wanted.model_construct(must_include=[reference])
        verdicts = [answer_passes(said, wanted, QUESTION), page_passes(said, wanted)]
        verdicts.append(address_passes(address[:14] + path, address))
        for rules in WEBARENA, LITE:
            verdicts.append(rules.answer_passes(said, wanted))
            verdicts.append(rules.address_passes(address[:14] + path, [address], exactly=False))
        assert set(map(type, verdicts)) == {bool}
