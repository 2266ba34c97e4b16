"""An inverted index over the tokens of every name, held in a few flat arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.functions.kinds import Where
from modeling.text import NO_ABBREVIATIONS, normalize, spell_out, strip_accents, tokenize

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Bounds the memory of a search, whatever the number of phrases.
CANDIDATES_AT_ONCE = 2_000_000
PHRASES_KEPT = 200_000
NAMES_A_BLOCK = 16


@dataclass(frozen=True)
class Hits:
    """Every occurrence of some phrases, ordered by phrase and then by position."""

    phrase: Ints
    place: Ints
    first: Ints  # positions in the index's run of tokens
    last: Ints

    def __getitem__(self, rows: Ints | Mask) -> "Hits":
        return Hits(self.phrase[rows], self.place[rows], self.first[rows], self.last[rows])


class NameIndex:
    """The tokens of all names lie end to end, and each word lists the positions where it stands."""

    def __init__(
        self, places: pl.DataFrame, abbreviations: Mapping[str, str] = NO_ABBREVIATIONS
    ) -> None:
        self.places = places
        self.abbreviations = abbreviations
        # A retired place keeps its row, so that numbers hold, but no function votes on it.
        retired = places.get_column("retired", default=pl.repeat(False, len(places), eager=True))
        self.active: Mask = ~retired.to_numpy()
        self.written = normalize(places["name"]).fill_null("").rechunk()
        self.text = spell_out(self.written, abbreviations).rechunk()
        self.abbreviated: Mask = (self.text != self.written).to_numpy()
        # Judged on the name as written: spelling out ubnd adds accents that nobody typed.
        bare_text = strip_accents(self.written)
        self.unaccented: Mask = (bare_text == self.written).to_numpy()
        short = np.flatnonzero(self.abbreviated)
        self.bare_text = bare_text.scatter(short, strip_accents(self.text.gather(short))).rechunk()

        tokens, counts, self.spaced = _split(self.text)
        self.bounds: Ints = offsets(counts)
        self.place: Ints = np.repeat(np.arange(places.height, dtype=np.int32), counts)
        words = tokens.unique(maintain_order=True)
        stripped = strip_accents(words)
        bare_words = stripped.unique(maintain_order=True)
        self.word = _numbers(tokens, words)
        self.bare = _numbers(stripped, bare_words)[self.word]
        self._word_ids = {word: i for i, word in enumerate(words.to_list())}
        self._bare_ids = {word: i for i, word in enumerate(bare_words.to_list())}
        self._phrases: dict[str, Ints] = {}
        # Even in a name typed without accents, those of a spelled-out word are known.
        is_bare = (stripped == words).to_numpy()
        self._accents_unknown = self.unaccented[self.place] & is_bare[self.word]

        self._characters = offsets(tokens.str.len_chars().to_numpy() + self.spaced)
        by_word = pl.arg_sort_by("bare", maintain_order=True)
        self._postings = pl.DataFrame({"bare": self.bare}).select(by_word).to_series().to_numpy()
        # The extra last entry is the one that an unknown word picks.
        self._frequency = np.bincount(self.bare, minlength=len(bare_words) + 1)
        self._postings_from = offsets(self._frequency)

    def __len__(self) -> int:
        return self.places.height

    def read(self, phrases: Sequence[str]) -> list[Ints]:
        """A row for each token: its word, that without accents, and whether it follows a space.

        Reading takes milliseconds however few the phrases, so they are kept, and a caller with
        many searches ahead reads all their phrases first.
        """
        if len(self._phrases) > PHRASES_KEPT:
            self._phrases = {}
        kept = self._phrases
        if new := [phrase for phrase in phrases if phrase not in kept]:
            tokens, sizes, spaced = _split(normalize(pl.Series(new), self.abbreviations))
            word = [self._word_ids.get(token, -1) for token in tokens.to_list()]
            bare = [self._bare_ids.get(token, -1) for token in strip_accents(tokens).to_list()]
            rows = np.array([word, bare, spaced], dtype=np.int32).T
            ends = pairwise(offsets(sizes).tolist())
            kept.update(zip(new, (rows[start:end] for start, end in ends), strict=True))
        return [kept[phrase] for phrase in phrases]

    def find(
        self, phrases: Iterable[str], where: Where, ignore_accents: bool, most: int | None = None
    ) -> Hits:
        """Start from each phrase's rarest token, and check its neighbours.

        With `most`, the hits are a sample: only so many of that token's uses are checked.
        """
        read = self.read(list(phrases))
        sizes = np.fromiter(map(len, read), np.int64)
        word, bare, spaced = np.concatenate([np.zeros((0, 3), np.int32), *read]).T
        begins = offsets(sizes)
        frequency = self._frequency[bare]
        usable = np.flatnonzero(sizes)
        rarest = np.lexsort((frequency, np.repeat(np.arange(len(sizes)), sizes)))[begins[usable]]
        if not frequency[rarest].any():  # as for most functions, when the names are few
            return Hits(*np.zeros((4, 0), np.intp))

        # One neighbour rules out most candidates. A lone token stands in as its own neighbour.
        side = np.where(rarest + 1 < begins[usable + 1], 1, np.where(sizes[usable] > 1, -1, 0))

        def check(batch: slice) -> Hits:
            anchors, counts = rarest[batch], frequency[rarest[batch]]
            stride = -(-counts // most) if most else 1
            counts = counts // np.maximum(stride, 1)
            at = self._postings[ranges(self._postings_from[bare[anchors]], counts, stride)]
            beside = self.bare.take(at + np.repeat(side[batch], counts), mode="clip")
            rows = np.flatnonzero(beside == np.repeat(bare[anchors + side[batch]], counts))
            phrase = np.repeat(usable[batch], counts)[rows]
            first = at[rows] - np.repeat(anchors, counts)[rows] + begins[phrase]
            place = self.place[at[rows]].astype(np.intp)
            last = first + sizes[phrase] - 1
            before, after = first - self.bounds[place], self.bounds[place + 1] - 1 - last
            fits = (before >= 0) if where == "anywhere" else (before == 0)
            fits &= (after == 0) if where == "whole" else (after >= 0)
            hits = Hits(phrase, place, first, last)[np.flatnonzero(fits)]
            alive = np.ones(len(hits.place), dtype=bool)
            rows, step = np.arange(len(alive)), 0
            while len(rows):
                here, wanted = hits.first[rows] + step, begins[hits.phrase[rows]] + step
                same = self.bare[here] == bare[wanted]
                if not ignore_accents:
                    same &= (self.word[here] == word[wanted]) | self._accents_unknown[here]
                if step:
                    same &= self.spaced[here] == spaced[wanted]
                alive[rows] = same
                rows, step = rows[same & (here < hits.last[rows])], step + 1
            return hits[np.flatnonzero(alive)]

        batch_of = offsets(frequency[rarest])[:-1] // CANDIDATES_AT_ONCE
        cuts = [0, *(np.flatnonzero(np.diff(batch_of)) + 1), len(usable)]
        parts = [vars(check(slice(start, end))).values() for start, end in pairwise(cuts)]
        return Hits(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @cached_property
    def blocks(self) -> tuple[pl.Series, pl.Series]:
        """Every spelling of a few names as the lines of one text, with accents and without."""
        short = np.flatnonzero(self.abbreviated)
        written = self.written.gather(short)

        def joined(texts: pl.Series, others: pl.Series) -> pl.Series:
            both = texts.clone().scatter(short, texts.gather(short) + "\n" + others)
            whole = both.extend_constant("", NAMES_A_BLOCK - len(both) % NAMES_A_BLOCK)
            return whole.reshape((-1, NAMES_A_BLOCK)).arr.join("\n")

        return joined(self.text, written), joined(self.bare_text, strip_accents(written))

    def spans(self, hits: Hits) -> tuple[Ints, Ints]:
        """The start and the length of each hit, in characters of the normalised name."""
        start = self._characters[hits.first] + self.spaced[hits.first]
        name_start = self._characters[self.bounds[hits.place]]
        return start - name_start, self._characters[hits.last + 1] - start


def ranges(starts: Ints, counts: Ints, steps: Ints | int = 1) -> Ints:
    """Several ranges, joined.

    >>> ranges(np.array([10, 3]), np.array([2, 3])).tolist()
    [10, 11, 3, 4, 5]
    >>> ranges(np.array([10, 3]), np.array([2, 3]), np.array([5, 2])).tolist()
    [10, 15, 3, 5, 7]
    """
    bounds = offsets(counts)
    each = steps if isinstance(steps, int) else np.repeat(steps, counts)
    joined: Ints = np.arange(bounds[-1]) * each + np.repeat(starts - bounds[:-1] * steps, counts)
    return joined


def offsets(counts: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _split(texts: pl.Series) -> tuple[pl.Series, Ints, Mask]:
    """All tokens in one run, how many each text has, and which follow a space."""
    lists = tokenize(texts)
    tokens = lists.explode().drop_nulls()
    counts = lists.list.len().to_numpy().astype(np.int64)
    return tokens.str.strip_prefix(" "), counts, tokens.str.starts_with(" ").to_numpy()


def _numbers(tokens: pl.Series, vocabulary: pl.Series) -> Ints:
    return tokens.cast(pl.Enum(vocabulary)).to_physical().cast(pl.Int32).to_numpy()
