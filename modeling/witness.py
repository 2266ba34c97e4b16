"""Whether a word of a place's name bears out a change of its imported categories."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.evidence import Evidence
from modeling.label_sets import NO_SET, Numbers
from modeling.telling_words import word_shares, words_of

FEW_PLACES = 6
"""A word on so few places has its shares halved."""
LEAST_FOR = 0.55
"""Of the share that the clearest words reach, which is well below 1 where imports are poor."""
CLEAREST, COMMON_WORD = 0.9, 20
MOST_AGAINST = 0.1


class Witness:
    def __init__(self, names: pl.Series, evidence: Evidence) -> None:
        self.names, self.evidence = names, evidence
        known = np.flatnonzero(evidence.label != NO_SET)
        labels = {"place": known, "categories": evidence.sets.sets.gather(evidence.label[known])}
        shares = word_shares(names, pl.DataFrame(labels))
        common = shares.filter(pl.col("places") >= COMMON_WORD).group_by("word").max()
        clearest = common["share"].quantile(CLEAREST) or 1
        share = pl.col("share") * pl.col("places") / (pl.col("places") + FEW_PLACES)
        self.speaks_for = shares.filter(share >= LEAST_FOR * clearest)
        self.allows = shares.filter(share >= pl.col("usual").clip(MOST_AGAINST))

    def backs(self, rows: Numbers, proposed: Numbers) -> NDArray[np.bool_]:
        """Whether one word mostly comes with a category to be added, and seldom with one to go."""
        sets = self.evidence.sets.sets
        old, new = sets.gather(self.evidence.imported[rows]), sets.gather(proposed)
        changes = pl.DataFrame(
            {
                "word": words_of(self.names.gather(rows)),
                "added": new.list.set_difference(old),
                "category": old.list.set_difference(new),
            }
        )
        added = changes.with_row_index().explode("word").explode("added")
        backed = added.join(
            self.speaks_for, left_on=["word", "added"], right_on=["word", "category"], how="semi"
        )
        found = backed.explode("category", empty_as_null=True)
        found = found.join(self.allows, on=["word", "category"], how="anti")
        return np.isin(np.arange(len(rows)), found["index"].to_numpy())
