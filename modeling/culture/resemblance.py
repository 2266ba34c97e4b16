"""A second opinion on a pair, from the letters of all the target's names.

Cues read only the names that are plain. Here every name has a say, however slight, so that a
dozen places can show what none of them shows alone.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from modeling.culture.letters import count_runs, frequencies, rarity, weighed

col = pl.col

PAIR = ["country", "source", "target"]


def resemblances(pairs: pl.DataFrame, sample: pl.DataFrame) -> pl.DataFrame:
    """Each pair with `resemblance`: how like the source's names abroad the target's names are.

    It is in standard errors above the country's names at large, which allows for its language.
    """
    found = [pairs.select(PAIR).clear().with_columns(resemblance=pl.lit(0.0))]
    if pairs.is_empty():
        return found[0]
    labels = sample.explode("categories")
    categories, columns = np.unique(labels["categories"], return_inverse=True)
    # The square root keeps a large country from deciding what a category's names are like.
    weights = labels.select((pl.len().over("country", "categories") * pl.len().over("row")) ** -0.5)
    members = csr_array((weights.to_series().to_numpy(), (labels["row"].to_numpy(), columns)))
    names = _vectors(sample["name"])
    for (country,), local in pairs.select(PAIR).group_by("country"):
        here = (sample["country"] == country).to_numpy()
        sources, source = np.unique(categories.searchsorted(local["source"]), return_inverse=True)
        typical = normalize(members[:, sources].multiply(~here[:, None]).T @ names)
        likeness = (names[here] @ typical.T).toarray()  # (names, sources)
        has = members[here] > 0
        # A place that has the source too has not been given the target instead.
        counted = ~has[:, sources].toarray()
        size = counted.sum(axis=0).clip(1)
        gaps = (likeness - (likeness * counted).sum(axis=0) / size) * counted
        spread = np.sqrt((gaps**2).sum(axis=0) / size)
        targets, target = np.unique(categories.searchsorted(local["target"]), return_inverse=True)
        of_target = has[:, targets].T.astype(float)
        errors = (of_target @ gaps) / (spread * np.sqrt(of_target @ counted)).clip(1e-9)
        found.append(local.with_columns(resemblance=errors[target, source].round(4)))
    return pl.concat(found)


def _vectors(names: pl.Series) -> csr_array:
    runs = count_runs(names, (3, 4, 5))
    return weighed(runs, rarity(runs))[:, np.flatnonzero(frequencies(runs))]
