from grader.mutation.generator import generate, generate_and_list_the_rest


def test_a_mutant_changes_the_one_place_even_where_its_text_repeats():
    source = b"def f(a):\n    b = a + a  # a + a\n    return g(\n        a + a,\n    )\n"
    assert [mutant.source for mutant in generate(source) if "-" in mutant.new] == [
        source.replace(b"= a + a", b"= a - a"),
        source.replace(b"a + a,", b"a - a,"),
    ]


def test_functions_without_a_mutant_are_listed_with_the_reason():
    source = (
        b"# \xf6\n@cache\ndef f(a): return a + 1\ndef g(a): return a + 1\nclass C:\n def h(s): pass"
    )
    assert generate_and_list_the_rest(source)[1] == {
        "f": "it has a decorator",
        "C.h": "mutmut changes nothing in it",
    }
