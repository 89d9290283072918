"""Seeds Python's and NumPy's random numbers.

Importing numpy.random is a tenth of a container's start and few solutions use it, so it is seeded
only when something imports it.
"""

import os
import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_seed = 0


def seed_everything(seed: int) -> None:
    global _seed
    _seed = seed
    os.environ["OL_SEED"] = str(seed)
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        _seed_numpy(numpy_random)
    elif _SeedsAtImport not in sys.meta_path:
        sys.meta_path.insert(0, _SeedsAtImport)


def _seed_numpy(numpy_random: ModuleType) -> None:
    numpy_random.seed(_seed % 2**32)
    # Where `default_rng()` without a seed gets its entropy.
    vars(numpy_random.bit_generator)["randbits"] = random.getrandbits


class _SeedsAtImport(SourceFileLoader):
    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname == "numpy.random" and (spec := PathFinder.find_spec(fullname, path)):
            spec.loader = cls(fullname, str(spec.origin))
            return spec
        return None

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _seed_numpy(module)
