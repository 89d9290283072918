from prices import gross


def test_rounds_down():
    assert (gross(99), gross(500)) == (118, 600)
