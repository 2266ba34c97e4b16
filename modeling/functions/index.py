"""An inverted index over the tokens of every name, held in a few flat arrays."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.functions.tokens import Phrases, read, split
from modeling.text import NO_ABBREVIATIONS, normalize, spell_out, strip_accents

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Where = Literal["anywhere", "start", "whole"]

# Bounds the memory of a search, whatever the number of phrases.
CANDIDATES_AT_ONCE = 2_000_000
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


NO_HITS = Hits(*np.zeros((4, 0), np.intp))


class NameIndex:
    """The tokens of all names lie end to end, and each word lists the positions where it stands."""

    def __init__(
        self, places: pl.DataFrame, abbreviations: Mapping[str, str] = NO_ABBREVIATIONS
    ) -> None:
        """A `search` column, if `places` have one, holds their names as `fold` gives them."""
        self.places = places
        self.abbreviations = abbreviations
        # A retired place keeps its row, so that numbers hold, but no function votes on it.
        retired = places.get_column("retired", default=pl.repeat(False, len(places), eager=True))
        self.active: Mask = ~retired.to_numpy()
        self.written = normalize(places["name"]).fill_null("").rechunk()
        self.text = spell_out(self.written, abbreviations).rechunk()
        self.abbreviated: Mask = (self.text != self.written).to_numpy()
        # Judged on the name as written: spelling out ubnd adds accents that nobody typed.
        bare_text = places["search"].clone() if "search" in places else strip_accents(self.written)
        self.unaccented: Mask = (bare_text == self.written).to_numpy()
        short = np.flatnonzero(self.abbreviated)
        self.bare_text = bare_text.scatter(short, strip_accents(self.text.gather(short))).rechunk()

        tokens, counts, self.spaced = split(self.text)
        self.word, words = numbered(tokens)
        stripped = strip_accents(words)
        bare, bare_words = numbered(stripped)
        self.bare = bare[self.word]
        self._word_ids = {word: i for i, word in enumerate(words.to_list())}
        self._bare_ids = {word: i for i, word in enumerate(bare_words.to_list())}
        # Even in a name typed without accents, those of a spelled-out word are known.
        is_bare = (stripped == words).to_numpy()
        self._accents_unknown = np.repeat(self.unaccented, counts) & is_bare[self.word]
        self._invert(counts, tokens.str.len_chars().to_numpy() + self.spaced)

    def _invert(self, counts: Ints, lengths: Ints) -> None:
        """From the tokens of each name, and the characters of each token."""
        self.bounds: Ints = offsets(counts)
        self.place: Ints = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        self._characters = offsets(lengths)
        keys = np.sort(self.bare.astype(np.int64) << 32 | np.arange(len(self.bare)))
        self._postings = keys.astype(np.uint32)
        self._frequency = np.bincount(self.bare, minlength=len(self._bare_ids))
        self._postings_from = offsets(self._frequency)
        # For as long as `read` keeps a list of phrases.
        self._numbered: WeakKeyDictionary[Phrases, tuple[Ints, ...]] = WeakKeyDictionary()

    def without(self, rows: Mask, abbreviations: Mapping[str, str]) -> "NameIndex":
        """With these rows as if retired. `abbreviations` must spell the others as they are."""
        index = copy.copy(self)
        index.active, index.abbreviations = self.active & ~rows, abbreviations
        return index

    def patched(self, places: pl.DataFrame, rows: Ints, part: "NameIndex") -> "NameIndex":
        """The index of `places`, from that of the `rows` which have changed or are new."""
        index, size = copy.copy(self), len(places)
        vars(index).pop("blocks", None)
        index.places, index.abbreviations = places, part.abbreviations
        index._word_ids, index._bare_ids = dict(self._word_ids), dict(self._bare_ids)

        def renumbered(numbers: Ints, words: dict[str, int], known: dict[str, int]) -> Ints:
            return np.array([known.setdefault(w, len(known)) for w in words], np.int32)[numbers]

        def by_place(old: Any, new: Any) -> Any:
            both = np.concatenate([old, np.zeros(size - len(old), old.dtype)])
            both[rows] = new
            return both

        for name in ("active", "abbreviated", "unaccented"):
            setattr(index, name, by_place(getattr(self, name), getattr(part, name)))
        for name in ("written", "text", "bare_text"):
            texts = getattr(self, name).extend_constant("", size - len(self))
            setattr(index, name, texts.scatter(rows, getattr(part, name)).rechunk())

        counts = by_place(np.diff(self.bounds), np.diff(part.bounds))
        changed = by_place(np.zeros(len(self), bool), True)
        kept, fresh = ~changed[self.place], np.repeat(changed, counts)

        def by_token(old: Any, new: Any) -> Any:
            both = np.empty(len(fresh), old.dtype)
            both[~fresh], both[fresh] = old[kept], new
            return both

        index.word = by_token(self.word, renumbered(part.word, part._word_ids, index._word_ids))
        index.bare = by_token(self.bare, renumbered(part.bare, part._bare_ids, index._bare_ids))
        index.spaced = by_token(self.spaced, part.spaced)
        index._accents_unknown = by_token(self._accents_unknown, part._accents_unknown)
        index._invert(counts, by_token(np.diff(self._characters), np.diff(part._characters)))
        return index

    def __len__(self) -> int:
        return self.places.height

    def having(self, words: Iterable[str]) -> Mask:
        """The places with any of these tokens, which have no accents."""
        ids = np.array([self._bare_ids[word] for word in words if word in self._bare_ids], np.intp)
        found = np.zeros(len(self), bool)
        positions = self._postings[ranges(self._postings_from[ids], self._frequency[ids])]
        found[self.place[positions]] = True
        return found

    def find(
        self, phrases: Iterable[str], where: Where, ignore_accents: bool, most: int | None = None
    ) -> Hits:
        """Start from each phrase's rarest token, and check its neighbours.

        With `most`, the hits are a sample: only so many of that token's uses are checked.
        """
        asked = read(list(phrases), self.abbreviations)
        if asked not in self._numbered:
            self._numbered[asked] = asked.numbered(self._word_ids, self._bare_ids)
        sizes, word, bare, spaced = self._numbered[asked]
        if not len(usable := np.flatnonzero(sizes)):
            return NO_HITS  # as for most functions, when the names are few
        begins = offsets(sizes)
        frequency = self._frequency[bare]
        rarest = np.lexsort((frequency, np.repeat(np.arange(len(sizes)), sizes)))[begins[usable]]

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
    bounds = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=bounds[1:])
    return bounds


def numbered(texts: pl.Series) -> tuple[Ints, pl.Series]:
    """Each text's position among the distinct ones, which are in the order of their first use."""
    distinct = texts.unique(maintain_order=True)
    return texts.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).to_numpy(), distinct
