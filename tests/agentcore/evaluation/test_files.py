import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore.evaluation import CaseError, read_cases, scenarios, sheets, to_csv, to_yaml
from agentcore.evaluation.trials import check
from tests.agentcore.evaluation.pantry import case, pantry

CLEAN = 'prompt,tool,arguments\n"Café jam, please",search,"{""q"": ""jam""}"\nHello,,\n'
TURNS = [
    case(("search", {"q": "jam"}), prompt="Café jam, please").turns,
    case(prompt="Hello").turns,
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="cases.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cases(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\xa0"),
        "My cases,,\n\n" + CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        'sep=;\nPrompt ; TOOL;Arguments;Notes\nCafé jam, please;search;{"q": "jam"};x\nHello;\n',
        "tool\targuments\tprompt\nsearch\t{“q”: “jam”}\tCafé jam, please\n\t\tHello",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(read, content):
    assert [each.turns for each in read(content)] == TURNS


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (CLEAN + "Hi,search,{q: 1}", 'row 4, column "arguments": It is not JSON'),
        (CLEAN + "Hi,search,[1]", 'row 4, column "arguments": It must be a JSON object'),
        (CLEAN + 'Hi,search,{"q": {"$any": 1}}', 'row 4, column "arguments": $any takes a list'),
        (CLEAN + "Hi, there,show,{}", 'row 4, column "arguments": More cells follow'),
        (CLEAN + ",search,", 'row 4, column "prompt": It is empty'),
        (CLEAN + "Total: 2", 'row 4, column "tool": The row ends before it'),
        (CLEAN + 'Hi,,{"q": 1}', 'row 4, column "tool": It is empty'),
        (CLEAN + 'Hi,search,"{"q": 1}"', "row 4: A quotation mark"),
        ("prompt,arguments\nHi,", 'row 1, column "tool": It is missing'),
        ("prompt,tool,argumnets\nHi,,", 'row 1, column "argumnets": Call it "arguments"'),
        ("prompt,tool,args\nHi,,", 'row 1, column "args": Call it "arguments"'),
        ("prompt,tool,Expected Response\nHi,,", 'Call it "response"'),
        ("prompt,tool,Tool\nHi,,", 'row 1, column "tool": It is there twice'),
        ("a,b\n1,2", "has no header row"),
        ("", "has no header row"),
        ("prompt,tool\n", "has no cases"),
        (b"PK\x03\x04workbook", "Save it as CSV"),
    ],
)
def test_a_fault_in_a_sheet_is_named_with_its_place(read, content, fault):
    with pytest.raises(CaseError) as raised:
        read(content)
    assert str(raised.value).startswith("cases.csv")
    assert fault in str(raised.value)


def test_an_unknown_tool_is_named_with_its_place_and_the_nearest_name(read):
    cases = read(CLEAN + "Hi,show | serch,") + read("- {prompt: Hi, calls: [tool: ad]}", "a.yml")
    with pytest.raises(CaseError) as raised:
        check(cases, pantry())
    first, second = raised.value.faults
    assert first.startswith(
        'cases.csv, row 4, column "tool": There is no tool "serch". The nearest: search'
    )
    assert second.startswith('a.yml, case 1, turns[0].calls[0].tool: There is no tool "ad"')


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("- {prompt: Hi, call: []}", "case 1, call: Extra inputs"),
        ("- {prompt: a, calls: []}\n- turns: [calls: []]", "case 2, turns[0].prompt: Field"),
        ("- {prompt: Hi, calls: [], order: some}", "case 1, turns[0].order"),
        ("- {prompt: Hi}", "case 1: It could never fail"),
        ("- turns: []", "case 1, turns: "),
        ("- Hi", "case 1: A case has keys"),
        ("- {prompt: [", "line 2"),
    ],
)
def test_a_fault_in_a_scenario_is_named_with_its_place(read, content, fault):
    with pytest.raises(CaseError) as raised:
        read(content, "cases.yaml")
    assert fault in str(raised.value)


WORDS = st.sampled_from(["no", "1e3", "007", "12:30", "=1+1", "'=x", "null"]) | st.text(
    "ab,;\"'=-@ \né€{}:#", min_size=1
).filter(lambda text: text == text.strip())


@given(WORDS, WORDS)
def test_a_written_case_reads_back_the_same(prompt, value):
    written = case(("search", {"q": value}), prompt=prompt, lookups=["add", "show"], user="guest")
    for form, text in ((sheets, to_csv(written)), (scenarios, to_yaml(written))):
        (back,) = form.read(text.encode(), "cases")
        assert (back.turns, back.user) == (written.turns, "guest")


def test_a_prompt_stays_text_in_a_spreadsheet():
    assert to_csv(case(prompt="=1+1"), header=False).startswith("'=1+1,")


def test_a_case_that_a_row_cannot_hold_is_not_cut_down_to_one():
    with pytest.raises(CaseError, match="Use YAML"):
        to_csv(case(("add", {}), ("buy", {})))
