"""Finds submissions that are unusually alike. It informs staff, and never touches a grade.

    works = [Work(id, name, code_in(course, module, files), owners), ...]
    comparison = compare(task_of(course, module), works)

`works` and `results` have what goes in and what comes out, `choosing` and `comparing` those three
functions, `wording` the sentences, and `pages` the HTML.
"""
