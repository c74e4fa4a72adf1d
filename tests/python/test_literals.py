"""The parser of nested text against Python's own two."""

import ast
import json
import pprint
import warnings

import gluestick as gs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

texts = st.text() | st.text(st.sampled_from("'\"\\/\n\r\t\0\x7f\x80\xa0é\u2028\ud800\U0001f98a\U000e0001uxN{}"))
numbers = st.integers() | st.integers(-(10**40), 10**40) | st.floats(allow_nan=False, allow_infinity=False)
scalars = st.none() | st.booleans() | numbers | texts
json_values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=10)
python_values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(scalars, inner),
    max_leaves=10,
)
PIECES = [*"[]{}(),:'\"\\ \n-+.eE_019xuab/#", "null", "true", "None", "False", "\\u00e9", "\\x41", "\\ud83e", "\\7"]
REFUSED = object()


def outcome(parse, text, errors):
    """The value's repr, which tells 1 from 1.0 and True, and shows the order of keys."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return repr(parse(text))
    except errors:
        return REFUSED


def assert_agrees(text):
    """JSON is read as json reads it. Other text is read as ast reads it, or refused."""
    ours = outcome(gs.parse_objs, text, gs.DataError)
    as_json = outcome(json.loads, text, ValueError)
    if as_json is not REFUSED:
        assert ours == as_json
    elif ours is not REFUSED:
        assert ours == outcome(literal, text, (SyntaxError, ValueError, TypeError))


class Lenient(ast.NodeTransformer):
    """What the parser adds to literals: JSON's words are taken among them, and a set becomes a list."""

    def visit_Name(self, node):
        words = {"null": None, "true": True, "false": False}
        return ast.Constant(words[node.id]) if node.id in words else node

    def visit_Set(self, node):
        return ast.List(self.generic_visit(node).elts)


def literal(text):
    return ast.literal_eval(Lenient().visit(ast.parse(f"({text}\n)", mode="eval")))


@settings(max_examples=150)
@given(json_values, st.booleans(), st.sampled_from([None, 0, "\t"]))
def test_json_is_read_as_json_reads_it(value, in_ascii, indent):
    text = json.dumps(value, ensure_ascii=in_ascii, indent=indent)
    if not in_ascii:
        text = text.replace("\ud800", "\\ud800")
    assert repr(gs.parse_objs(text)) == repr(json.loads(text))


@settings(max_examples=150)
@given(python_values, st.sampled_from([repr, ascii, lambda value: pprint.pformat(value, width=10**6)]))
def test_literals_are_read_as_ast_reads_them(value, dump):
    text = dump(value)
    assert repr(gs.parse_objs(text)) == repr(ast.literal_eval(text))


@pytest.mark.parametrize(
    "whole",
    [
        '{"a": [1, -20.5e+3, true], "b\\n": {"c": null, "a": "\\u00e9\\ud83e\\udd8a"}, "a": 0}',
        "{'a': (1, -0.5, None), 2: [\"it's\", '\\x41\\\\'], None: ((),), 'b': (False,)}",
    ],
)
@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_damaged_text_is_never_misread(whole, random):
    for _ in range(20):
        text = whole
        for _ in range(random.randint(1, 2)):
            start = random.randrange(len(text))
            text = text[:start] + random.choice(["", *PIECES]) + text[start + random.randrange(3) :]
        assert_agrees(text)


@pytest.mark.parametrize("text", ["[1 + 2]", "[len('a')]", "[x]", "f'{1}'", "[*[1]]", "[1][0]", "[i for i in ()]"])
def test_expressions_are_refused(text):
    with pytest.raises(gs.DataError, match="as JSON or a Python literal"):
        gs.parse_objs(text)
