"""Which categories each country uses, and when an absence says something about its habits."""

from collections import Counter, defaultdict
from math import exp, lgamma

import polars as pl

from modeling.tree import Tree

CHANCE = 0.01
"""How often, over all countries together, a category may be called unused by bad luck."""
SPECIALITY = 2
"""The most countries that use a category which is their own, like Meyhane or Pastelaria."""
PARTIAL = 0.1
"""Lacking this share of what is ordinary elsewhere, a country was only mapped in part."""


def count_usage(chained: pl.DataFrame) -> pl.DataFrame:
    """(country, category, names), where a `chain` is one name."""
    return (
        chained.lazy()
        .select("country", "chain", category="categories")
        .explode("category")
        .drop_nulls()
        .group_by("country", "category")
        .agg(names=pl.n_unique("chain"))
        .collect()
    )


class Usage:
    """A name in a category counts for all its ancestors too."""

    def __init__(self, counts: pl.DataFrame, tree: Tree) -> None:
        self.tree = tree
        self.local: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self.everywhere: Counter[int] = Counter()
        self._plain: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for country, category, names in counts.iter_rows():
            self._plain[category][country] += names
            for one in (category, *tree.ancestors(category)):
                self.local[country][one] += names
                self.everywhere[one] += names
        self._users = Counter(c for used in self.local.values() for c in used if used[c] > 1)
        self._chance = CHANCE / max(len(self.local), 1)
        self._partial: dict[str, bool] = {}

    def uses(self, country: str, category: int) -> bool:
        return self.local[country][category] > 0

    def says_instead(self, country: str, category: int, wider: int) -> bool:
        """It would call such a place by the wider category, rather than merely having none.

        A town may lack a vet. Where a category is ordinary, the places that it lacks must turn up
        among those that have the wider category and nothing finer.
        """
        if not self.avoids(country, category, wider):
            return False
        if not self._ordinary(category):
            return True
        here, plain = self.local[country][wider], self._plain[wider]
        abroad = self.everywhere[wider] - here
        usual = (plain.total() - plain[country]) / abroad
        return plain[country] / here - usual >= self.everywhere[category] / abroad / 2

    def avoids(self, country: str, category: int, wider: int) -> bool:
        """It has enough places of the wider kind that some would be in this category by now.

        A table of a country's chain stores has no schools, which says nothing about its words.
        """
        if self.uses(country, category):
            return False
        ordinary = self._ordinary(category)
        # A speciality is foreign to the whole branch, so all of the branch is evidence.
        branches = [wider] if ordinary else [wider, *self.tree.ancestors(wider)]
        chance = min(
            chance_of_none(self.everywhere[b], self.everywhere[category], self.local[country][b])
            for b in branches
        )
        return chance < self._chance and not (ordinary and self._is_partial(country))

    def _ordinary(self, category: int) -> bool:
        return self._users[category] > SPECIALITY

    def _is_partial(self, country: str) -> bool:
        if country not in self._partial:
            lacking = [
                self.everywhere[category]
                for category, parent in self.tree.parents.items()
                if self._ordinary(category)
                and not self.uses(country, category)
                and (parent is None or self.uses(country, parent))
            ]
            tops = (category for category, parent in self.tree.parents.items() if parent is None)
            abroad = sum(self.everywhere[top] - self.local[country][top] for top in tops)
            # One gap, however large, is a habit.
            self._partial[country] = sum(lacking) - max(lacking, default=0) > PARTIAL * abroad
        return self._partial[country]


def chance_of_none(total: int, marked: int, drawn: int) -> float:
    """Of drawing without replacement and missing every marked one.

    >>> round(chance_of_none(total=4, marked=2, drawn=2), 3)
    0.167
    """
    rest = total - marked
    if drawn > rest:
        return 0.0
    return exp(
        lgamma(rest + 1) - lgamma(rest - drawn + 1) - lgamma(total + 1) + lgamma(total - drawn + 1)
    )
