"""Chooses the generated mutants that a module keeps, to score students' own tests by."""

import importlib.util
import re
from collections import Counter
from collections.abc import Mapping

import tomli_w

from grader.authoring.mutant_titles import subject_of, title_of
from grader.course.model import Module, Mutant, is_generated
from grader.mutation.audit import Audit
from grader.mutation.generator import Generated, changed_range
from grader.mutation.kill_search import Fate

MUTANTS_KEPT = 8
_VAGUE_TITLE = re.compile(rb'^title = "A small mistake in \S+"', re.MULTILINE)


def first_mutants(
    audit: Audit, taken: list[Mutant], course_files: Mapping[str, bytes]
) -> dict[str, bytes]:
    """A few that the tests kill, spread over tests and lines, under the ids that are still free."""
    module = audit.module
    sources, ids = (
        {(mutant.file, mutant.source) for mutant in taken},
        {mutant.id for mutant in taken},
    )
    killed = [
        (mutant, judgement.killed_by)
        for mutant, judgement in audit.generated
        if judgement.fate == Fate.KILLED and not judgement.differences
        if (mutant.file, mutant.source) not in sources
    ]
    free = [key for number in range(1, MUTANTS_KEPT + 1) if (key := f"g{number:02}") not in ids]
    used: Counter[object] = Counter()
    titles = {mutant.manifest.title for mutant in taken}
    files = _retitled(module, taken, course_files, titles)
    for key in free[: len(killed)]:
        mutant, killer = min(
            killed,
            # A mutant that only puts in a None comes last, since any test notices that.
            key=lambda pair: (
                "None" in pair[0].new,
                used[pair[0].place] + used[pair[0].file] + used[pair[0].function] + used[pair[1]],
            ),
        )
        killed.remove((mutant, killer))
        used.update([mutant.place, mutant.file, mutant.function, killer])
        part = module.part(mutant.file)
        titles.add(title := title_of(part, mutant.source, titles))
        subject = subject_of(part, mutant.source)
        manifest = {
            "title": title,
            "hint": f"Compare {subject} with the brief, case by case.",
            "nudge": f"{title} goes unnoticed. Which case would show it?",
            "killed_by": [killer],
            "edits": [_edit(module.references[mutant.file], mutant)],
            **({"file": mutant.file} if module.parts[1:] else {}),
        }
        files[f"mutants/{module.id}/{key}.toml"] = tomli_w.dumps(manifest).encode()
    return files


def _retitled(
    module: Module, kept: list[Mutant], course_files: Mapping[str, bytes], titles: set[str]
) -> dict[str, bytes]:
    """Earlier releases gave a function's mutants one title. An author's own title stays."""
    files = {}
    for mutant in kept:
        path = f"mutants/{module.id}/{mutant.id}.toml"
        if is_generated(mutant.id) and (vague := _VAGUE_TITLE.search(course_files[path])):
            titles.add(title := title_of(module.part(mutant.file), mutant.source, titles))
            line = tomli_w.dumps({"title": title}).strip().encode()
            files[path] = course_files[path].replace(vague[0], line, 1)
    return files


def _edit(reference: bytes, mutant: Generated) -> dict[str, str]:
    """The changed lines, with as many before them as make the place unique."""
    text = importlib.util.decode_source(reference)
    before, after = (
        text.splitlines(True),
        importlib.util.decode_source(mutant.source).splitlines(True),
    )
    start, end, new_end = changed_range(before, after)
    while start and text.count("".join(before[start:end])) != 1:
        start -= 1
    return {"old": "".join(before[start:end]), "new": "".join(after[start:new_end])}
