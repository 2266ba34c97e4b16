from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Tree:
    """The categories of a project: each id with its parent's id, or None at the top."""

    parents: Mapping[int, int | None]

    def ancestors(self, category: int) -> list[int]:
        """Nearest first.

        >>> Tree({1: None, 2: 1, 3: 2}).ancestors(3)
        [2, 1]
        """
        found = []
        parent = self.parents[category]
        while parent is not None:
            found.append(parent)
            parent = self.parents[parent]
        return found

    def with_ancestors(self, categories: Iterable[int]) -> list[int]:
        return sorted({c for one in categories for c in (one, *self.ancestors(one))})

    def most_specific(self, categories: Iterable[int]) -> list[int]:
        """The form in which a set is stored: sorted, without what another member implies.

        >>> Tree({1: None, 2: 1, 3: None}).most_specific([3, 2, 1])
        [2, 3]
        """
        members = set(categories)
        if len(members) < 2:
            return list(members)
        return sorted(members - {a for one in members for a in self.ancestors(one)})
