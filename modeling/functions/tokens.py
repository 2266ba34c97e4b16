"""Names and phrases as runs of tokens."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.text import normalize, strip_accents, tokenize

PHRASES_KEPT = 200_000


class Token(NamedTuple):
    word: str
    bare: str
    """The word without accents."""
    spaced: bool
    """Whether it follows a space."""


def split(texts: pl.Series) -> tuple[pl.Series, NDArray[np.int64], NDArray[np.bool_]]:
    """All tokens in one run, how many each text has, and which follow a space."""
    lists = tokenize(texts)
    tokens = lists.explode().drop_nulls()
    counts = lists.list.len().to_numpy().astype(np.int64)
    return tokens.str.strip_prefix(" "), counts, tokens.str.starts_with(" ").to_numpy()


class Phrases:
    """Splitting takes milliseconds however few the phrases, so what was split is kept."""

    def __init__(self, abbreviations: Mapping[str, str]) -> None:
        self._abbreviations = abbreviations
        self._kept: dict[str, tuple[Token, ...]] = {}

    def tokens(self, phrases: Sequence[str]) -> list[tuple[Token, ...]]:
        if len(self._kept) > PHRASES_KEPT:
            self._kept = {}
        kept = self._kept
        if new := [phrase for phrase in phrases if phrase not in kept]:
            words, sizes, spaced = split(normalize(pl.Series(new), self._abbreviations))
            tokens = map(Token, words.to_list(), strip_accents(words).to_list(), spaced.tolist())
            kept.update((p, tuple(islice(tokens, n))) for p, n in zip(new, sizes, strict=True))
        return [kept[phrase] for phrase in phrases]


@lru_cache(maxsize=2)
def phrases_under(abbreviations: tuple[tuple[str, str], ...]) -> Phrases:
    """Shared by indexes, since each prediction and each import makes a small one."""
    return Phrases(dict(abbreviations))
