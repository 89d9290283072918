import ast
import re

from grader.authoring.doctests import catalog_of_examples
from grader.submission.uploads import File

ALIKE = """
class A:
    @property
    def x(self): ">>> 'getter'"
    @x.setter
    def x(self, value): pass
    @x.deleter
    def x(self): ">>> 'deleter'"
def A_x(): ">>> 'function'"
"""


def test_examples_of_definitions_with_one_name_each_become_a_test():
    catalog = catalog_of_examples(File("a.py", ALIKE.encode()), "a", ast.parse(ALIKE))
    found = re.findall(r"def (test_\w+).*\n.*\n>>> '(\w+)'", catalog.content.decode())
    assert found == [("test_A_x", "getter"), ("test_A_x_", "deleter"), ("test_A_x__", "function")]
