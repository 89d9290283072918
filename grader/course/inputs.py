"""The tests that a manifest's `inputs` stand for."""

import ast
from collections.abc import Collection, Mapping, Sequence

from grader.course.files import CourseFiles
from grader.course.manifests import InputSettings, ModuleManifest, TestSettings
from grader.course.model import CatalogTest, GeneratedInputs, SolutionFile
from grader.course.top_level import at_top_level
from grader.parsing import check_expression


def tests_on_inputs(
    source: CourseFiles,
    path: str,
    manifest: ModuleManifest,
    parts: Sequence[SolutionFile],
    trees: Mapping[str, ast.Module],
    taken: Collection[str],
) -> list[CatalogTest]:
    """`path` is the manifest's, and `taken` are the names of the catalog's own tests."""
    functions = _functions(parts, trees)
    tests: list[CatalogTest] = []
    for key, entry in manifest.inputs.items():
        settings = InputSettings(entry) if isinstance(entry, str) else entry
        name = f"test_{key.replace('.', '_')}_on_generated_inputs"
        problem = _problem(key, settings, functions)
        if name in (*taken, *(test.name for test in tests)):
            problem = f"the catalog has a {name} already"
        if problem:
            source.refuse(path, f"inputs of {key}: {problem}", near=_line_of(key, source, path))
        module, function = functions[key]
        tests.append(
            CatalogTest(
                name,
                f"Compares {function} with the course's solution on generated inputs.",
                TestSettings(points=settings.points, visibility=settings.visibility),
                informs=not settings.points,
                inputs=GeneratedInputs(module, function, settings),
            )
        )
    return sorted(tests, key=lambda test: test.informs)


def _functions(
    parts: Sequence[SolutionFile], trees: Mapping[str, ast.Module]
) -> dict[str, tuple[str, str]]:
    """Those that students write, as `name` and as `module.name`. The main file goes first."""
    return {
        key: (part.import_name, node.name)
        for part in reversed(parts)
        for node in at_top_level(trees[part.file])
        if isinstance(node, ast.FunctionDef) and node.name in part.interface.graded
        for key in (node.name, f"{part.import_name}.{node.name}")
    }


def _problem(key: str, settings: InputSettings, functions: Collection[str]) -> str:
    if key not in functions:
        known = ", ".join(sorted(name for name in functions if "." not in name)) or "none"
        return f"that is no function that students write. Those are: {known}"
    try:
        check_expression(f"(\n{settings.strategy}\n)")
    except (SyntaxError, ValueError) as error:
        return f"its strategies are not Python: {error.args[0]}"
    return ""


def _line_of(key: str, source: CourseFiles, path: str) -> str:
    """The entry's own text, since its key may also be a part of the title or the file's name."""
    after = source.files[path].decode("utf-8-sig").splitlines()
    start = next((n for n, line in enumerate(after) if "inputs" in line), 0)
    return next((line for line in after[start:] if key in line), key)
