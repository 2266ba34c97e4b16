"""Names and phrases as runs of tokens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.text import normalize, spell_out, strip_accents, tokenize

PHRASES_KEPT = 200_000
T = TypeVar("T")


class Phrase(NamedTuple):
    words: tuple[str, ...]
    bare: tuple[str, ...]
    """The words without accents."""
    spaced: tuple[bool, ...]
    """Whether each follows a space."""


class Remembered(Generic[T]):
    """A function of many texts that keeps its answer for each, since Polars takes milliseconds
    however few they are."""

    def __init__(self, compute: Callable[[list[str]], Iterable[T]]) -> None:
        self._compute = compute
        self._kept: dict[str, T] = {}

    def __call__(self, texts: Sequence[str]) -> list[T]:
        if len(self._kept) > PHRASES_KEPT:
            self._kept = {}
        kept = self._kept
        try:
            return [kept[text] for text in texts]
        except KeyError:
            new = [text for text in texts if text not in kept]
        kept.update(zip(new, self._compute(new), strict=True))
        return [kept[text] for text in texts]


def split(texts: pl.Series) -> tuple[pl.Series, NDArray[np.int64], NDArray[np.bool_]]:
    """All tokens in one run, how many each text has, and which follow a space."""
    lists = tokenize(texts)
    tokens = lists.explode().drop_nulls()
    counts = lists.list.len().to_numpy().astype(np.int64)
    return tokens.str.strip_prefix(" "), counts, tokens.str.starts_with(" ").to_numpy()


@Remembered
def _normalized(phrases: list[str]) -> list[str]:
    return normalize(pl.Series(phrases)).to_list()


@Remembered
def as_tokens(texts: list[str]) -> list[Phrase]:
    """Of normalised texts."""
    tokens, sizes, follows_space = split(pl.Series(texts))
    words, bare = tuple(tokens.to_list()), tuple(strip_accents(tokens).to_list())
    spaced, bounds = tuple(follows_space.tolist()), accumulate(sizes.tolist(), initial=0)
    return [Phrase(words[a:b], bare[a:b], spaced[a:b]) for a, b in pairwise(bounds)]


def spelled(phrases: Sequence[str], abbreviations: Mapping[str, str]) -> list[str]:
    """Normalised, and with their abbreviations spelled out."""
    return _speller(tuple(abbreviations.items()))(phrases)


@lru_cache(maxsize=4)
def _speller(abbreviations: tuple[tuple[str, str], ...]) -> Remembered[str]:
    entries = dict(abbreviations)
    return Remembered(lambda new: spell_out(pl.Series(_normalized(new)), entries).to_list())
