"""How well copies are ranked, beside copydetect and compare50, and how the time grows.

Each task's solutions are one class. The argument chooses the corpus's files: by default those
that the check was not tuned on. The other tools are installed into temporary environments, and
each is given the setting that does best on the very classes that are measured.
"""

import ast
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from uv import find_uv_bin

from tests.similarity import corpus

PEERS = {"copydetect": "0.5.0", "compare50": "1.2.15"}
SIZES = (250, 500, 1000, 2000)
LEVELS = (1, 2, 3, 4)


def peer_scores(tool, classes, folder):
    """By setting, and then by task."""
    uv, python = find_uv_bin(), folder / tool / "bin" / "python"
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, folder / tool], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", python, f"{tool}=={PEERS[tool]}"], check=True)
    settings = {}
    for task in classes:
        script, output = Path(__file__).with_name("copying_peers.py"), folder / "scores.json"
        subprocess.run([python, "-I", script, tool, folder / task, output], check=True)
        for setting, scored in json.loads(output.read_text()).items():
            settings.setdefault(setting, {})[task] = {frozenset(p): s for *p, s in scored}
    return settings


def write(classes, folder):
    for task, found in classes.items():
        files = {f"class/{name}.py": each["source"] for name, each in found.items()}
        for name, source in (files | {"stub/stub.py": corpus.stub(task)}).items():
            (folder / task / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / task / name).write_text(source)


def precisions(scored, true):
    return [corpus.average_precision(scored[task], true[task]) for task in true]


def print_row(name, scored, true):
    """A copy is found if it is among the first k pairs, where k is the number of copies."""
    found = [
        true[task][pair]
        for task in true
        for pair, rank in corpus.ranks(scored[task], true[task]).items()
        if rank <= len(true[task])
    ]
    each = precisions(scored, true)
    cells = [f"{value:.3f}" for value in (*each, statistics.mean(each))]
    print(" | ".join([name, *cells, *(str(found.count(n)) for n in LEVELS), str(len(found))]))


def ranking(files):
    classes = {task: corpus.programs(task, files) for task in corpus.TASKS}
    true = {task: corpus.copies(found) for task, found in classes.items()}
    copies = sum(map(len, true.values()))
    print(f"{sum(map(len, classes.values())) - copies} independent solutions, {copies} copies")
    print(" | ".join(["Tool", *classes, "mean", *(f"level {n}" for n in LEVELS), "found"]))
    ours = {task: corpus.scores(task, found) for task, found in classes.items()}
    print_row("grader similar", ours, true)
    with tempfile.TemporaryDirectory() as folder:
        write(classes, Path(folder))
        for tool, version in PEERS.items():
            settings = peer_scores(tool, classes, Path(folder))
            best = max(settings, key=lambda setting: sum(precisions(settings[setting], true)))
            usual = {"copydetect": "k=25, larger share", "compare50": "k=25, t=35"}[tool]
            print_row(f"{tool} {version}, best: {best}", settings[best], true)
            print_row(f"{tool} {version}, default: {usual}", settings[usual], true)
    by_level = {level: [] for level in (0, *LEVELS)}
    for task, found in classes.items():
        works = [corpus.work(name, each["source"]) for name, each in found.items()]
        for pair in corpus.compared(task, works).pairs:
            by_level[true[task].get(frozenset((pair.first, pair.second)), 0)].append(pair)
    for level, pairs in by_level.items():
        values = sorted(pair.similarity for pair in pairs)
        print(
            f"{f'Level {level}' if level else 'Other pairs'}: {len(pairs)} listed, "
            f"{sum(pair.stands_out for pair in pairs)} stand out; similarity {values[0]:.2f} to "
            f"{values[-1]:.2f}, median {statistics.median(values):.2f}"
        )


def recombined(sources, rng):
    """Each function from a solution of its own, with a tenth of the whole numbers changed."""
    parts = []
    for name in ("parse", "shortest_path", "room_sizes", "dead_ends"):
        tree = ast.parse(rng.choice(sources))
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and type(node.value) is int and rng.random() < 0.1:
                node.value = rng.randrange(1000)
        graded = {"parse", "shortest_path", "room_sizes", "dead_ends"} - {name}
        parts += [node for node in tree.body if getattr(node, "name", "") not in graded]
    return ast.unparse(ast.Module(parts, []))


def scaling():
    sources, rng = corpus.independent("maze", "*"), random.Random(0)
    works = [corpus.work(str(number), recombined(sources, rng)) for number in range(max(SIZES))]
    corpus.compared("maze", works[:20])
    seconds = {}
    for size in SIZES:
        began = time.perf_counter()
        corpus.compared("maze", works[:size])
        seconds[size] = time.perf_counter() - began
        ratio = seconds[size] / size / (seconds[SIZES[0]] / SIZES[0])
        print(f"{size} submissions: {seconds[size]:.1f} s, {ratio:.2f} times as long for each")


if __name__ == "__main__":
    ranking(sys.argv[1] if sys.argv[1:] else "held-out-*")
    scaling()
