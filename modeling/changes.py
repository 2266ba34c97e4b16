from collections.abc import Collection, Hashable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def differing(one: Collection[T], other: Collection[T]) -> set[T]:
    """For rules whose order breaks ties: those that only one list has, or all if the rest moved.

    >>> differing([1, 2, 3], [1, 3, 4]), differing([1, 2, 3], [3, 1])
    ({2, 4}, {1, 2, 3})
    """
    changed = set(one) ^ set(other)
    left, right = ([rule for rule in side if rule not in changed] for side in (one, other))
    return changed if left == right else {*one, *other}
