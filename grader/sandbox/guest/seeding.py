"""Seeds Python's, NumPy's and PyTorch's random numbers.

Importing numpy.random is a tenth of a container's start and few solutions use it, so it is seeded
only when something imports it.
"""

import os
import random
from functools import partial
from types import ModuleType

from .after_import import after_import


def seed_everything(seed: int) -> None:
    os.environ["OL_SEED"] = str(seed)
    random.seed(seed)
    after_import("numpy.random", partial(_seed_numpy, seed))
    after_import("torch", lambda torch: torch.default_generator.manual_seed(seed))


def _seed_numpy(seed: int, numpy_random: ModuleType) -> None:
    numpy_random.seed(seed % 2**32)
    # Where `default_rng()` without a seed gets its entropy.
    vars(numpy_random.bit_generator)["randbits"] = random.getrandbits
