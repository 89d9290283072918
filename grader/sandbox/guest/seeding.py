import os
import random

import numpy as np
import numpy.random.bit_generator


def seed_everything(seed: int) -> None:
    os.environ["OL_SEED"] = str(seed)
    random.seed(seed)
    np.random.seed(seed % 2**32)
    # Where `default_rng()` without a seed gets its entropy.
    vars(numpy.random.bit_generator)["randbits"] = random.getrandbits
