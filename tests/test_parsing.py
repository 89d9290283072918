import gc
import threading

import pytest

from grader.parsing import check_expression, syntax_tree


@pytest.mark.parametrize("parse", [syntax_tree, check_expression])
def test_a_thread_that_gets_in_while_a_tree_is_built_does_not_spoil_it(parse):
    other = threading.Thread(target=parse, args=["1"])

    class Garbage:
        def __init__(self):
            self.cycle = self

        def __del__(self):
            other.start()
            other.join(0.1)

    gc.collect()
    Garbage()
    assert len(syntax_tree("x = [1, 2]\n" * 20_000).body) == 20_000
    gc.collect()
    other.join()
