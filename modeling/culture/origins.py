"""Undo a lumping: tell what a place would be called outside its own culture.

Its name and its other categories are read by a classifier that was taught abroad. The country's
own places then correct that reading, for the mix of sources there and for its local words.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import log_softmax, softmax
from threadpoolctl import threadpool_limits

from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.letters import count_categories, count_runs, frequencies, rarity, weighed

Floats = NDArray[np.float64]

NAMES_PER_CLASS = 600
MOST_TARGETS = 6
"""For each country, those with the most evidence. Each costs a classifier."""
MOST_PEERS = 2_000
MIN_NAMES = 3
MIN_TARGET_NAMES = 20
RUNS = range(1, 6)
COMPANY = 0.5
"""The weight of each other category of a place, where its whole name has 1."""
PENALTY = 0.1
EVEN_MIX = 0.3
"""How far the local mix is drawn towards an even one. A foreign language skews its estimate."""
PEER_WEIGHT = 20
PEER_DOUBT = 10
"""The number of local names at which a run of letters has half its full say."""
ROUNDS = 3
MIN_LIFT, MIN_LIFT_IN_DOUBT = 1.1, 1.5
"""How much likelier the place must make a category, or it is only the commonest one. The second
holds where the category is still more likely wrong than right."""
MIN_PERCENT = 30
AT_ONCE = 20_000
SOMETHING_ELSE = -1
ORIGINS = pl.Schema(
    {"place": pl.UInt32, "target": pl.Int32, "source": pl.Int32, "percent": pl.Int32}
)


def find_origins(
    places: pl.DataFrame, sample: pl.DataFrame, equivalences: Sequence[Equivalence]
) -> pl.DataFrame:
    """For places labelled with a target at home, the source that they point to."""
    sources = defaultdict(list)
    for one in equivalences:
        if one.kind != Kind.SPLIT:
            sources[one.culture, one.target].append(one.source)
    found = [ORIGINS.to_frame()]
    fitted: Counter[str] = Counter()
    for (country, target), candidates in sources.items():
        fitted[country] += 1
        if fitted[country] > MOST_TARGETS:
            continue
        # Locals who do not follow the convention show what the sources are named in their language.
        teachers = sample.filter(
            (pl.col("country") != country)
            | (pl.col("categories").list.set_intersection(candidates).list.len() > 0)
        ).sort(pl.col("country") != country, maintain_order=True)
        examples = _examples(teachers, candidates, target)
        if examples["label"].n_unique() < 2:
            continue
        lumped = pl.col("categories").list.contains(target) & (pl.col("country") == country)
        reader = Reader(examples, sample.filter(lumped).head(MOST_PEERS), candidates, target)
        for part in places.filter(lumped).iter_slices(AT_ONCE):
            source, confidence = reader.choose(part)
            # In steps of five, so that many places stay one case.
            percent = pl.Series(np.floor(20 * confidence) * 5)
            chosen = part.select("place", target=target, source=pl.Series(source), percent=percent)
            found.append(chosen.cast(ORIGINS).filter(percent >= MIN_PERCENT))
    return pl.concat(found)


def _examples(teachers: pl.DataFrame, sources: list[int], target: int) -> pl.DataFrame:
    """Places of each source, and places that should stay as they are.

    Those are the target's own where it has any abroad. Unrelated names would only draw off the
    places whose names are vague.
    """
    labels = pl.col("categories").list.set_intersection([*sources, target])
    examples = (
        teachers.select("name", "categories", label=labels)
        .explode("label", empty_as_null=True)
        .fill_null(SOMETHING_ELSE)
        .filter(pl.len().over("label") >= MIN_NAMES)
        .filter(pl.int_range(pl.len()).over("label") < NAMES_PER_CLASS)
    )
    if (examples["label"] == target).sum() < MIN_TARGET_NAMES:
        return examples
    return examples.filter(pl.col("label") != SOMETHING_ELSE)


class Reader:
    """Reads the places of one target in one country. `peers` are such places, one of a chain."""

    def __init__(
        self, examples: pl.DataFrame, peers: pl.DataFrame, sources: list[int], target: int
    ) -> None:
        self.sources, self.target, self.peer_names = sources, target, peers["name"]
        known = pl.concat([examples.drop("label"), peers.select("name", "categories")])
        runs = count_runs(known["name"], RUNS)
        self.rarity = rarity(runs)
        features = self._features(runs, known["categories"])
        self.columns = np.flatnonzero(frequencies(features) > 1)
        features = features[:, self.columns]
        self.classes, labels = np.unique(examples["label"], return_inverse=True)
        self.weights = _fit(features[: examples.height], labels)

        self.peers = features[examples.height :]
        # What each peer says of each of its features. A common feature is shared among many.
        self.says = csr_array(self.peers * (PEER_WEIGHT / (frequencies(self.peers) + PEER_DOUBT)))
        self.leanings = np.zeros((peers.height, len(self.classes)))
        for _ in range(ROUNDS):
            likelihood = self._likelihood(self.peers, np.arange(peers.height))
            posterior = _normalized(likelihood * _local_mix(likelihood))
            self.leanings = posterior - posterior.mean(axis=0)
        self.mix = _local_mix(self._likelihood(self.peers, np.arange(peers.height)))

    def choose(self, places: pl.DataFrame) -> tuple[NDArray[np.int64], Floats]:
        """Each place's likeliest source and its probability, which is 0 if nothing tells."""
        features = self._features(count_runs(places["name"], RUNS), places["categories"])
        row_of = {name: row for row, name in enumerate(self.peer_names)}
        itself = places["name"].replace_strict(row_of, default=-1, return_dtype=pl.Int64)
        likelihood = self._likelihood(features[:, self.columns], itself.to_numpy())
        posterior = _normalized(likelihood * self.mix)
        # Several sources share the odds against staying, so each need not beat it alone.
        is_source = np.isin(self.classes, self.sources)
        best = (posterior * is_source).argmax(axis=1)
        rows = np.arange(places.height)
        chance, lift = posterior[rows, best], likelihood[rows, best] * len(self.classes)
        told = lift >= np.where(chance > 0.5, MIN_LIFT, MIN_LIFT_IN_DOUBT)
        return self.classes[best], chance * (told & (posterior @ is_source > 0.5))

    def _features(self, runs: csr_array, categories: pl.Series) -> csr_array:
        company = count_categories(categories.list.set_difference([*self.sources, self.target]))
        return csr_array(hstack([weighed(runs, self.rarity), COMPANY * company], format="csr"))

    def _likelihood(self, features: csr_array, itself: NDArray[np.int64]) -> Floats:
        """Peers that are named alike pass on their leanings, which is how local words are learned.

        `itself` is each place's row among the peers, or -1. None may vouch for itself.
        """
        scores = features @ (self.weights + self.says.T @ self.leanings)
        rows = np.flatnonzero(itself >= 0)
        own = (features[rows] * self.says[itself[rows]]).sum(axis=1)
        scores[rows] -= own[:, None] * self.leanings[itself[rows]]
        return np.asarray(softmax(scores, axis=1))


def _fit(features: csr_array, labels: NDArray[np.intp]) -> Floats:
    """Logistic regression whose (features, classes) weights give log likelihoods.

    The classes' sizes are a fixed offset, which scikit-learn cannot take. So a place that is like
    none of the examples favours no class.
    """
    sizes = np.bincount(labels)
    # A small class is weighed up only halfway, or its few names would be learned by heart.
    shares = np.sqrt(sizes) / np.sqrt(sizes).sum()
    wanted = np.diag(len(labels) * shares / sizes)[labels]
    importance = wanted.sum(axis=1, keepdims=True)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, len(sizes))
        said = log_softmax(features @ weights + np.log(shares), axis=1)
        slope = features.T @ (importance * np.exp(said) - wanted) + PENALTY * weights
        return PENALTY * flat @ flat / 2 - (wanted * said).sum(), slope.ravel()

    start = np.zeros(features.shape[1] * len(sizes))
    options = {"maxiter": 40, "ftol": 1e-4, "maxcor": 5}
    # The solver's products are too small to share, and BLAS threads spin while they wait.
    with threadpool_limits(1, "blas"):
        fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(fitted.x.reshape(-1, len(sizes)))


def _local_mix(likelihood: Floats) -> Floats:
    """The mix of classes among these places, by expectation-maximisation."""
    mix = np.ones(likelihood.shape[1])
    for _ in range(20):
        mix = _normalized(likelihood * mix).sum(axis=0) + 1 + EVEN_MIX * len(likelihood) / len(mix)
    return mix


def _normalized(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
