"""Scores a folder of solutions with copydetect or compare50, in that tool's own environment.

Arguments: the tool, a folder with `stub/` and `class/`, and the file to write the scores to.
"""

import itertools
import json
import sys
from pathlib import Path

LENGTHS = (3, 4, 5, 6, 8, 12, 16, 20, 25, 35, 50)


def copydetect_scores(folder):
    from copydetect import CopyDetector

    for length in LENGTHS:
        detector = CopyDetector(
            test_dirs=[str(folder / "class")],
            boilerplate_dirs=[str(folder / "stub")],
            extensions=["py"],
            noise_t=length,
            guarantee_t=length,
            silent=True,
        )
        detector.run()
        rows, columns = (
            {Path(file).stem: at for at, file in enumerate(files)}
            for files in (detector.test_files, detector.ref_files)
        )
        # It gives the share of each of the two files that matches.
        for name, join in {"larger share": max, "smaller share": min, "mean share": sum}.items():
            shares = detector.similarity_matrix
            pairs = itertools.combinations(rows, 2)
            scored = [(a, b, float(join(shares[rows[a], columns[b]]))) for a, b in pairs]
            yield f"k={length}, {name}", scored


def compare50_scores(folder):
    import compare50
    from compare50 import _api, _data, comparators, passes

    _api.Executor = _api.FauxExecutor

    def submissions(inner):
        files = sorted((folder / inner).iterdir())
        return [compare50.Submission(f.parent, [f.name], preprocessor=preprocessor) for f in files]

    def name(submission):
        return submission.files[0].name.stem

    preprocessor = _data.Preprocessor(passes.structure.preprocessors)
    stub = {file for each in submissions("stub") for file in each.files}
    for length, window in itertools.product(LENGTHS, (0, 10)):
        passes.structure.comparator = comparators.Winnowing(k=length, t=length + window)
        with _api.progress_bar("", disable=True):
            ranked = _api.rank(submissions("class"), [], stub, passes.structure, n=10**6)
        scored = [(name(each.sub_a), name(each.sub_b), float(each.score)) for each in ranked]
        yield f"k={length}, t={length + window}", scored


if __name__ == "__main__":
    tool, folder, output = sys.argv[1:]
    scores = {"copydetect": copydetect_scores, "compare50": compare50_scores}[tool]
    Path(output).write_text(json.dumps(dict(scores(Path(folder)))))
