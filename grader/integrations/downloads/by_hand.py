"""Folders that people have put together: a file, a zip or a folder for each student."""

import os
import re
from collections import Counter

from grader.course.model import SOURCE_ROOT, Module
from grader.integrations.downloads.entries import Entry, Tops, by_top, is_folder
from grader.integrations.downloads.gradescope import METADATA, is_submission
from grader.integrations.downloads.hand_ins import Label, Labels, Sender, some
from grader.integrations.downloads.systems import blackboard, brightspace, moodle

# Files that belong to no student: Gradescope's and Brightspace's own, and the staff's sheets.
_NOBODYS = re.compile(rf"{METADATA}|index\.html|readme(\.md|\.txt)?|.*\.(csv|xlsx?)", re.IGNORECASE)
_SECTION = re.compile(r"(sections?|sec|tutorial|recitation|period)(?![a-z])", re.IGNORECASE)
_MAYBE_SECTION = re.compile(r"[a-z]|(lab|class)[ _-]?\w{1,2}", re.IGNORECASE)


def is_nobodys(top: str, entries: list[Entry]) -> bool:
    return not is_folder(entries) and bool(_NOBODYS.fullmatch(top))


def plain(tops: Tops, section: str = "") -> Labels:
    labels = {}
    for top, entries in tops.items():
        if not is_nobodys(top, entries):
            name = top if is_folder(entries) else re.sub(r"(\.py)?\.\w+$", "", top)
            labels[top] = Label(Sender(name, folder=section), top)
    return labels


def unwrapped(entries: list[Entry], module: Module) -> list[Entry]:
    """Without the folders that wrap the whole download and are not one student's own."""
    theirs = [e for e in entries if e.parts == (METADATA,) or not is_nobodys(e.parts[0], [e])]
    shared = os.path.commonprefix([entry.parts[:-1] for entry in theirs])  # noqa: RUF071
    depth = 0
    for folder in shared:
        alone: Tops = {folder: []}
        if is_submission(folder) or moodle(alone) or brightspace(alone) or _is_attempt(folder):
            break
        is_last = depth + 1 == len(shared)
        if (
            _is_one_students(theirs, depth + 1, module)
            if is_last
            else shared[depth + 1] == SOURCE_ROOT
        ):
            break
        depth += 1
    return [entry.without(depth) for entry in theirs] if depth else entries


def _is_attempt(folder: str) -> bool:
    return not folder.endswith(".txt") and bool(blackboard({folder: []}))


def _is_one_students(entries: list[Entry], depth: int, module: Module) -> bool:
    """Whether a folder has the module's file or the course's tree, and no other candidate."""
    places = {
        entry.parts[depth] == SOURCE_ROOT
        or (len(entry.parts) == depth + 1 and entry.is_file_of(module))
        for entry in entries
        if entry.parts[depth] == SOURCE_ROOT
        or entry.is_file_of(module)
        or (len(entry.parts) == depth + 1 and entry.may_be_solution)
    }
    return places == {True}


def inside(entries: list[Entry]) -> Tops:
    return by_top(entry.without(1) for entry in entries if len(entry.parts) > 1)


def crowded_folders(tops: Tops, module: Module) -> dict[str, list[str]]:
    """The folders that seem to hold several students' work, each with those files or folders."""
    children = {top: inside(entries) for top, entries in tops.items()}
    # Names such as src and main.py recur from student to student, and people's names do not.
    counts = Counter(name for inner in children.values() for name in inner)
    crowded = {}
    for top, inner in children.items():
        if _has_own_solution(inner, module):
            continue
        folders = [
            name for name, found in inner.items() if any(e.is_file_of(module) for e in found)
        ]
        rest = [
            name
            for name, found in inner.items()
            if counts[name] == 1 and any(entry.may_be_solution for entry in found)
        ]
        zips = [name for name in rest if inner[name][0].is_zip]
        if len(works := sorted({*folders, *(zips if folders else rest)})) > 1:
            crowded[top] = works
    return crowded


def are_sections(tops: Tops, crowded: dict[str, list[str]], module: Module) -> bool:
    """Whether the folders are named as sections are, and are not students' own."""
    folders = [top for top, entries in tops.items() if is_folder(entries)]
    if not folders or all(_has_own_solution(inside(tops[top]), module) for top in folders):
        return False
    if all(map(_SECTION.match, folders)):
        return True
    return len(crowded) > 1 and all(map(_MAYBE_SECTION.fullmatch, folders))


def names_a_group(folder: str) -> bool:
    return bool(
        _SECTION.match(folder) or re.match("(?i)(late|resubmi[a-z]+|extensions?)(?![a-z])", folder)
    )


def is_plainly_one(entries: list[Entry], module: Module) -> bool:
    return not is_folder(entries) or _has_own_solution(inside(entries), module)


def _has_own_solution(inner: Tops, module: Module) -> bool:
    return SOURCE_ROOT in inner or any(
        len(entry.parts) == 1 and entry.is_file_of(module) for e in inner.values() for entry in e
    )


def doubts(senders: list[Sender], module: Module) -> list[str]:
    """Rows that may be one student's, as those of `anna.py` and `anna (1).py` may."""
    stem = re.escape(module.file_name.removesuffix(".py").lower())
    extras = re.compile(rf"\(\d+\)|(?<![^\W_])(tests?|copy|final|late|v\d|{stem})(?![^\W_])")
    alike: dict[tuple[str, ...], list[str]] = {}
    for sender in senders:
        words = re.findall(r"[^\W_]+", extras.sub("", sender.name.casefold()))
        alike.setdefault(tuple(words), []).append(
            "/".join(filter(None, [sender.folder, sender.name]))
        )
    nameless = alike.pop((), [])
    return [
        *([f"No student's name is in {some(nameless)}."] if nameless else []),
        *(
            f"{some(names)} are graded apart. If they are one student's, put them in one folder."
            for names in alike.values()
            if len(names) > 1
        ),
    ]
