from grader.mutation.generator import generate


def test_a_mutant_changes_the_one_place_even_where_its_text_repeats():
    source = b"def f(a):\n    b = a + a  # a + a\n    return g(\n        a + a,\n    )\n"
    assert [mutant.source for mutant in generate(source) if "-" in mutant.new] == [
        source.replace(b"= a + a", b"= a - a"),
        source.replace(b"a + a,", b"a - a,"),
    ]
