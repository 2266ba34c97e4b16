"""Names as vectors of their runs of letters, which can be compared across scripts."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from anyascii import anyascii
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from modeling.culture.kanji import READINGS
from modeling.text import fold

col = pl.col

KANJI_WORD = "|".join(READINGS)
# Other Han characters are left out: in Latin letters they would all look Chinese.
NOT_LATIN = (
    rf"{KANJI_WORD}|[\p{{Katakana}}ー]+|[\p{{Hiragana}}ー]+"
    r"|[[\p{L}\p{M}]--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
COLUMNS = 2**20


def in_latin(words: pl.Series) -> pl.Series:
    """
    >>> in_latin(pl.Series(["寿司", "ラーメン", "банк"])).to_list()
    ['sushi', 'ramen', 'bank']
    """
    return words.replace(
        {
            word: READINGS.get(word) or anyascii(word.replace("ου", "ou")).lower()
            for word in words.drop_nulls().unique()
        }
    )


def count_runs(names: pl.Series, sizes: Iterable[int]) -> csr_array:
    """(names, COLUMNS): runs of letters in a word, as it is written and in Latin letters.

    scikit-learn is slow to count them.
    """
    folded = fold(names).to_frame("word").with_row_index("row")
    written, foreign = (
        folded.with_columns(col("word").str.extract_all(pattern)).explode("word").drop_nulls()
        for pattern in (r"\S+", NOT_LATIN)
    )
    words = pl.concat([written, foreign.with_columns(in_latin(foreign["word"]))])
    words = words.select("row", padded=" " + col("word") + " ")
    runs = pl.concat(
        words.with_columns(start=pl.int_ranges(col("padded").str.len_chars().cast(int) - size + 1))
        .explode("start")
        .drop_nulls()
        .select("row", column=col("padded").str.slice("start", size).hash() % COLUMNS)
        for size in sizes
    )
    counts = _ones(runs, len(names))
    counts.data = 1 + np.log(counts.data)
    return counts


def count_categories(sets: pl.Series) -> csr_array:
    """(places, COLUMNS)"""
    labels = sets.to_frame("column").with_row_index("row").explode("column").drop_nulls()
    return _ones(labels.with_columns(col("column") % COLUMNS), len(sets))


def frequencies(counts: csr_array) -> NDArray[np.intp]:
    """For each column, the rows that have it."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def rarity(counts: csr_array) -> NDArray[np.float32]:
    """The inverse document frequency of each run, and 0 for those never seen."""
    seen = frequencies(counts)
    weights = np.zeros(COLUMNS, np.float32)
    weights[seen > 0] = 1 + np.log((1 + counts.shape[0]) / (1 + seen[seen > 0]))
    return weights


def weighed(counts: csr_array, weights: NDArray[np.float32]) -> csr_array:
    """Rows of length 1."""
    scaled = counts.data * weights[counts.indices]
    return csr_array(normalize(csr_array((scaled, counts.indices, counts.indptr), counts.shape)))


def _ones(cells: pl.DataFrame, rows: int) -> csr_array:
    at = cells.select("row", "column").cast(pl.Int32).to_numpy().T
    return csr_array((np.ones(cells.height, np.float32), tuple(at)), shape=(rows, COLUMNS))
