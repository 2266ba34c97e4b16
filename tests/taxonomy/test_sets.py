import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from labeling.projects.taxonomy import Node, Taxonomy


def node(id, parent=None, *, former=(), retired=False, successor=None):
    return Node(id, parent, f"c{id}", retired, successor, [], {}, list(former))


# 3 has moved below 1, 4 was merged into 2, and 5 was retired at the top.
TAXONOMY = Taxonomy(
    [
        *(node(1), node(2, 1), node(3, 1, former=["c3"]), node(6)),
        node(4, former=["c4"], retired=True, successor=2),
        node(5, former=["c5"], retired=True),
    ],
    {},
)
stored = st.sets(st.integers(1, 6), max_size=3).filter(lambda ids: not {1, 2} <= ids).map(sorted)


@given(st.lists(st.none() | stored, max_size=6), st.integers(0, 2))
def test_a_column_of_sets_follows_as_each_set_does(sets, start):
    column = pl.Series("categories", sets, pl.List(pl.Int32))[start:]
    expected = [None if one is None else TAXONOMY.current(one) for one in sets[start:]]
    assert TAXONOMY.follow(column).to_list() == expected
