"""Evidence for a failed test whose catalog gives none: the call, its result, and what was expected.

The course's side sees every call. `steps` keeps them, as `literals`. When a test fails, `checks`
reads what it compared from the `catalog`'s own text, `script` writes the calls that led there, and
`explaining` puts it all together with `slips` and `drawings`. None of it changes a verdict.
"""
