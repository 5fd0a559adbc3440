from kodex_analysis.equivalence.variables import variables_of
from kodex_analysis.extraction import parse

CART = """\
class Cart:
    def total(self, rate):
        global calls
        calls = net = sum(line.price for line in self.lines)
        return net * rate

    def clear(self):
        gone = self.lines
"""


def variables(text, name):
    parsed = parse("cart.py", text.encode())
    return variables_of(parsed, next(s for s in parsed.symbols if s.name == name))


def test_one_function_is_read_as_the_whole_file_would_be():
    whole = parse("cart.py", CART.encode())
    for each in whole.functions:
        assert variables(CART, each.name) == (whole.local_names(each), whole.parameter_names(each))


def test_they_follow_the_text_of_their_function():
    assert variables(CART, "clear")[0] == {"gone"}
    assert variables(CART.replace("gone", "kept"), "clear")[0] == {"kept"}
    assert variables(f"import os\n{CART}", "clear")[0] == {"gone"}
