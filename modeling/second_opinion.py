"""How a network's reading of a name is revised for a place with no import, vote or decision."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from modeling.evidence import Evidence
from modeling.label_sets import NO_SET, Floats, Numbers
from modeling.naive_bayes import NaiveBayes
from modeling.word_vectors import WordVectors

# The weights of the network, naive Bayes and the word vectors. Imported places are like the others.
# Names that functions cover are not, and a network that knows only those is far too sure.
AFTER_IMPORTS = np.array([0.85, 0.12, 0])
AFTER_VOTES = np.array([0.26, 0.17, 3.6])


class SecondOpinion:
    def __init__(
        self, names: pl.Series, labelled: pl.DataFrame, evidence: Evidence, seed: int
    ) -> None:
        self.names = names
        self.bayes = NaiveBayes(labelled, len(evidence.sets), seed)
        self.vectors = WordVectors(names, labelled, len(evidence.sets), self.bayes.fading, seed)
        by_votes = (evidence.imported == NO_SET) & (evidence.voted != NO_SET)
        share = by_votes[evidence.label != NO_SET].mean()
        weights = (1 - share) * AFTER_IMPORTS + share * AFTER_VOTES
        self.network_weight, self.bayes_weight, self.vectors_weight = weights.tolist()

    def log_odds(self, rows: Numbers, sets: Numbers) -> Iterator[Floats]:
        """For each place in turn, what to add to the network's weighted log chance of each set."""
        names = self.names[rows]
        estimates = self.vectors.estimates(names, sets)
        for odds in self.bayes.log_odds(names, sets):
            estimate = next(estimates) if self.vectors_weight else 0
            yield self.bayes_weight * odds + self.vectors_weight * estimate
