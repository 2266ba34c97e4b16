"""Names and phrases as runs of tokens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, repeat
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.text import normalize, spell_out, strip_accents, tokenize

PHRASES_KEPT = 200_000
LONG_LIST = 500
T = TypeVar("T")


class _Phrase(NamedTuple):
    words: tuple[str, ...]
    bare: tuple[str, ...]
    """The words without accents."""
    spaced: tuple[bool, ...]
    """Whether each follows a space."""


class _Remembered(Generic[T]):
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


@_Remembered
def _normalized(phrases: list[str]) -> list[str]:
    return normalize(pl.Series(phrases)).to_list()


@_Remembered
def _as_tokens(texts: list[str]) -> list[_Phrase]:
    """Of normalised texts."""
    tokens, sizes, follows_space = split(pl.Series(texts))
    words, bare = tuple(tokens.to_list()), tuple(strip_accents(tokens).to_list())
    spaced, bounds = tuple(follows_space.tolist()), accumulate(sizes.tolist(), initial=0)
    return [_Phrase(words[a:b], bare[a:b], spaced[a:b]) for a, b in pairwise(bounds)]


def spelled(phrases: Sequence[str], abbreviations: Mapping[str, str]) -> list[str]:
    """Normalised, and with their abbreviations spelled out."""
    return _speller(tuple(abbreviations.items()))(phrases)


@lru_cache(maxsize=4)
def _speller(abbreviations: tuple[tuple[str, str], ...]) -> _Remembered[str]:
    entries = dict(abbreviations)
    return _Remembered(lambda new: spell_out(pl.Series(_normalized(new)), entries).to_list())


class Phrases:
    """Some normalised phrases as tokens, to be looked up in any index."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._phrases = _as_tokens(texts)
        self._bare = [word for one in self._phrases for word in one.bare]
        self._sizes = np.array([len(one.bare) for one in self._phrases], np.int64)
        self._phrase = np.repeat(np.arange(len(texts)), self._sizes)

    def numbered(self, words: dict[str, int], bare: dict[str, int]) -> tuple[NDArray[Any], ...]:
        """How many tokens each has, and for all tokens their number in `words` or -1, that in
        `bare`, and whether they follow a space. A phrase with one that `bare` lacks gets none."""
        loose = np.fromiter(map(bare.get, self._bare, repeat(-1)), np.int32, len(self._bare))
        sizes = self._sizes.copy()
        sizes[self._phrase[loose < 0]] = 0
        known = [self._phrases[n] for n in np.flatnonzero(sizes).tolist()]
        exact = np.array([words.get(word, -1) for one in known for word in one.words], np.int32)
        spaced = np.array([follows for one in known for follows in one.spaced], bool)
        return sizes, exact, loose[sizes[self._phrase] > 0], spaced


def read(phrases: Sequence[str], abbreviations: Mapping[str, str]) -> Phrases:
    """A caller with many short lists ahead saves time by reading them all as one first."""
    if len(phrases) < LONG_LIST:
        return Phrases(spelled(phrases, abbreviations))
    return _read_once(tuple(phrases), tuple(abbreviations.items()))


@lru_cache(maxsize=32)
def _read_once(phrases: tuple[str, ...], abbreviations: tuple[tuple[str, str], ...]) -> Phrases:
    """Each prediction and each import makes a small index, and asks it for the same phrases."""
    return Phrases(_speller(abbreviations)(phrases))
