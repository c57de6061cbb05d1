import ast
import gc
import warnings
import weakref

import pytest

from kcopilot.core.python_syntax import parse_expression, parse_module

SOURCE = f"[{', '.join(f'f(x + {number})' for number in range(2000))}]"


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.parametrize(("parse", "kind"), [(parse_module, ast.Module), (parse_expression, ast.List)])
def test_a_parse_that_another_interrupts_gives_the_whole_tree(parse, kind):
    """A collection in mid-parse is what lets another thread in. Here it makes the other parse itself."""
    thresholds = gc.get_threshold()
    gc.set_threshold(700)
    try:
        gc.collect()
        other = weakref.finalize(Cycle(), ast.parse, "x")
        tree = parse(SOURCE)
    finally:
        gc.set_threshold(*thresholds)
    assert not other.alive
    assert isinstance(tree, kind) and ast.unparse(tree) == SOURCE


@pytest.mark.parametrize("parse", [parse_module, parse_expression])
def test_a_syntax_error_keeps_its_line(parse):
    with pytest.raises(SyntaxError) as raised:
        parse("(1,\n 2 3)")
    assert raised.value.lineno == 2


@pytest.mark.parametrize("parse", [parse_module, parse_expression])
def test_a_doubtful_escape_is_parsed_quietly_and_other_warnings_stay(parse):
    with warnings.catch_warnings(record=True, action="always") as heard:
        assert ast.unparse(parse(r'["\d"]')) == r"['\\d']"
        warnings.warn("another", SyntaxWarning, stacklevel=1)
    assert [str(warning.message) for warning in heard] == ["another"]
