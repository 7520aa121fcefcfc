"""A wide table with no coordinates."""

import numpy as np
import pandas as pd

SIZES = (400, 250, 150)


def marker_panel(seed=0):
    """Three groups, each high in three of twelve markers, with an id, a batch and a label."""
    random = np.random.default_rng(seed)
    label = random.permutation(np.repeat(range(3), SIZES))
    values = random.normal(size=(len(label), 12)) + 6 * (np.arange(12) % 4 == label[:, None])
    markers = {f"m{at}": own for at, own in enumerate(values.round(4).T)}
    rows = np.arange(len(label))
    return pd.DataFrame({"id": rows + 1, "batch": rows % 4, **markers, "label": label})
