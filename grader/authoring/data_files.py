"""Finds the data files that code may open, by the texts in it."""

import ast
import fnmatch
import itertools
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.authoring.own_files import OwnFile, files_under, is_own_folder
from grader.course.data import MAX_DATA_FILES
from grader.submission.uploads import is_litter

_LISTS_A_FOLDER = {"glob", "rglob", "iglob", "iterdir", "listdir", "scandir", "walk"}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[sd]|^(?=\.\w+$)")


class Mentions:
    def __init__(self, files: Collection[OwnFile]) -> None:
        nodes = [node for file in files for node in ast.walk(file.tree)]
        pieces = {piece for text in _texts(nodes) for piece in re.split(r"[/\\]", text)}
        self.names = pieces
        patterns = {_PLACEHOLDER.sub("*", piece) for piece in pieces}
        self._patterns = {each for each in patterns if "*" in each and re.search(r"\.\w+$", each)}
        attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        self._lists = not _LISTS_A_FOLDER.isdisjoint(attributes)
        code = b"".join(file.content for file in files)
        self.looks_up = ".." in pieces or bool(re.search(rb"parent\.parent|parents\[", code))

    def found_in(self, folder: Path) -> list[Path]:
        return list(itertools.islice(filter(is_data, self._found_in(folder)), MAX_DATA_FILES + 1))

    def _found_in(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.name in self.names and is_own_folder(path):
                named = [] if self._lists else self.found_in(path)
                yield from named or files_under(path)
            elif self._matches(path.name) and path.is_file() and not is_litter(path.name):
                yield path

    def _matches(self, name: str) -> bool:
        return name in self.names or any(fnmatch.fnmatchcase(name, p) for p in self._patterns)


def is_data(path: Path) -> bool:
    return path.suffix not in (".py", ".pyc", ".ipynb")


def _texts(nodes: list[ast.AST]) -> Iterator[str]:
    within = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        match node:
            case ast.Constant(str(text)) if len(text) < 300 and node not in within:
                yield text
            case ast.JoinedStr(parts):
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
