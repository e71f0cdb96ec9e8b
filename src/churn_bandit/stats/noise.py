"""Random numbers keyed by identity, so that neither row order nor other rows can move them."""

import hashlib

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from churn_bandit.stats.arrays import Floats, Keys


def hash_ids(ids: ArrayLike) -> Keys:
    """Return a 64-bit key for each id."""
    return pd.util.hash_array(np.asarray(ids).astype(str).astype(object), categorize=False)


def uniform(keys: Keys, *purpose: object) -> Floats:
    """Return one number in (0, 1) per key; different purposes give independent numbers."""
    salt = hashlib.blake2b(repr([str(part) for part in purpose]).encode(), digest_size=8)
    mixed = pd.util.hash_array(keys ^ np.uint64(int.from_bytes(salt.digest(), "little")))
    return ((mixed >> np.uint64(12)) + 0.5) / 2.0**52
