"""Which disagreements between locals and outsiders are conventions, and which are noise.

Most are noise. One word can mean two things (a plaza is a hotel here and a park there), and an
extract with only bars in it seems to call everything a bar. So besides being unlikely by chance, a
pair must be near in meaning, or else rest on many clear names.
"""

import numpy as np
import polars as pl
from scipy.special import betainc

col = pl.col

# In decimal digits: 4 means that chance alone gives as much one time in 10,000.
STRONG, CLEAR, SOME, SLIGHT = 9, 4, 1.3, 0.7
EVIDENCE = col("evidence")

AGREEING = col("agreeing")
WEIGHT = col("weight")
"""The agreeing names, weighted by how sure their reading is. A clear name weighs about a half."""
FOLLOWING = WEIGHT / col("all_weight")
LEAD = FOLLOWING - col("abroad")
EXPLAINED = AGREEING / col("target_names")
PART = col("part")
"""The source's share of all that outsiders read in the target's names. Unlike EXPLAINED, it does
not shrink in a language that they can hardly read."""
USUAL = col("source_rate_abroad") * col("target_names") / col("target_rate")
"""The names that the source would have there, were it as common as abroad."""
SOURCE_RATIO = col("source_rate") / col("source_rate_abroad")
TARGET_RATIO = col("target_rate") / col("target_rate_abroad")
DEPLETED = SOURCE_RATIO <= 0.5
MISSED = DEPLETED & (col("source_users") >= 3)
GONE = (SOURCE_RATIO <= 0.1) & (col("source_users") >= 3)
ONLY_HERE = (TARGET_RATIO >= 50) & (col("target_names") >= 6)
SWOLLEN = (TARGET_RATIO >= 3) & (col("target_names") >= 5)
KIN = (col("together") >= 2) | col("wider") | col("narrower")
RELATED = KIN | (col("abroad") >= 0.04)
OVERWHELMING = (WEIGHT >= 5) & (EVIDENCE >= CLEAR)
WIDELY_READ = (col("readers") >= 2) | (col("source_users") <= 1)
"""One other country's habit is not yet what everyone says."""
RESEMBLANCE = col("resemblance").fill_null(0)
"""In standard errors, for swollen targets. Names are not independent, so chance often gives 2."""
PROOF = EVIDENCE + (RESEMBLANCE - 2).clip(0, 6) / 2
SECONDED = (RESEMBLANCE >= 1) | (AGREEING >= 10)
"""A few misread names are not enough while all the others look like something else."""
ALIKE = ONLY_HERE & MISSED & (RESEMBLANCE >= 5)
OF_TARGET = ["country", "target"]


def significant(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that stand, with `whole` where they hold for every place, whatever its name."""
    legible = (3 * col("by_whole_words") >= AGREEING) | (KIN & MISSED) | ALIKE
    usage = col("target_names") / (col("target_names") + col("source_names"))
    part = WEIGHT / WEIGHT.sum().over(OF_TARGET)
    pairs = pairs.with_columns(evidence=_evidence(pairs), usage=usage, part=part).filter(
        FOLLOWING.ge(1.5 * col("abroad")), legible
    )
    # A word is likelier to stand for a category that it has largely replaced.
    claim = (PROOF + 1) * PART.sqrt() * usage**2
    accounted_for = (EXPLAINED >= 0.05) | ((PART >= 0.2) & (AGREEING >= 5))
    own_word = ONLY_HERE & claim.eq(claim.max().over(OF_TARGET)) & accounted_for
    # A country's overall use of the two categories counts like two clear names.
    prior = pl.when(own_word).then(usage).when(DEPLETED).then(0.7).otherwise(0.5)
    share = (WEIGHT + prior) / (WEIGHT + col("kept_weight") + 1)
    return (
        pairs.with_columns(exclusive=own_word, share=share)
        .with_columns(whole=_renamed() | _preferred() | _lumped())
        .filter(col("whole") | _split())
    )


def _renamed() -> pl.Expr:
    """A word that only one country uses must stand for something, so its best guess needs less."""
    read = ((PROOF >= 2) & (AGREEING >= 2)) | ((EVIDENCE >= SOME) & MISSED & (col("kept") == 0))
    mostly = (col("share") > 0.4) & (LEAD >= 0.2)
    # A handful of taco restaurants cannot be where hundreds of rivers went.
    has_room = col("target_names") + col("source_names") >= 0.2 * USUAL
    followed = (col("kept") <= 2 * AGREEING) & (WEIGHT >= 0.2) & (FOLLOWING >= 0.1)
    # A country's commonest category is where any name may end up by chance, so it has no EVIDENCE.
    plain = (AGREEING >= 5) & (WEIGHT >= 1) & (FOLLOWING >= 0.5) & (PART >= 0.25)
    stands_for = (
        (read & mostly & SECONDED & (WEIGHT >= 0.35)) | (ALIKE & has_room & followed) | plain
    )
    return col("exclusive") & (col("usage") > 0.5) & stands_for


def _preferred() -> pl.Expr:
    mostly = (col("share") >= 0.58) & AGREEING.gt(col("kept")) & (LEAD >= 0.3)
    return (
        mostly
        & EVIDENCE.ge(pl.when(DEPLETED).then(CLEAR).otherwise(STRONG))
        & (AGREEING >= 5)
        & (SOURCE_RATIO <= 1.2)
        & (RELATED | (OVERWHELMING & (EXPLAINED >= 0.1)))
        & WIDELY_READ
        # One word is not a category.
        & ((col("words") >= 2) | (WEIGHT >= 8))
    )


def _lumped() -> pl.Expr:
    """A category that has swollen at the cost of several others. Their weak proofs add up."""
    # One name where two were to be expected is no shortage.
    short = MISSED & ((col("source_names") == 0) | (USUAL - col("source_names") >= 3))
    # A country's own word for Restaurant also takes in pizzerias, and yet lumps nothing.
    incidental = ONLY_HERE & PART.lt(0.1 * PART.max().over(OF_TARGET))
    drained = (
        SWOLLEN
        & ~incidental
        & (col("share") >= pl.when(ONLY_HERE & ~DEPLETED).then(0.75).otherwise(0.5))
        & AGREEING.ge(col("kept"))
        & (LEAD >= 0.2)
        & ((WEIGHT >= 1.5) | short | ((WEIGHT >= 0.8) & (PROOF >= 2)))
        & (PROOF >= SLIGHT)
        & (EVIDENCE >= 0.5)
        & SECONDED
        & (RELATED | OVERWHELMING | (ONLY_HERE & (WEIGHT >= 0.8) & (FOLLOWING >= 0.5)))
    )

    def pooled(digits: pl.Expr) -> pl.Expr:
        each = pl.when(drained).then(digits - SLIGHT).otherwise(0).clip(0)
        total = each.sum().over(OF_TARGET)
        return (total >= CLEAR) & (total - each.max().over(OF_TARGET) >= 1)

    # Any two neighbouring categories resemble a third, so that counts only among several.
    several = drained.sum().over(OF_TARGET) >= 3
    explained = EXPLAINED.filter(drained).sum().over(OF_TARGET)
    stands = (pooled(EVIDENCE) | (several & pooled(PROOF))) & (explained >= 0.1)
    # Where most have been given up altogether, one that is still in use needs proof of its own.
    given_up = col("source_names").filter(drained).median().over(OF_TARGET) == 0
    # Once a lumping stands, a category that has vanished into it need not be near in meaning.
    vanished = GONE & (PROOF >= 3) & (RESEMBLANCE >= 3) & (AGREEING >= 3) & (FOLLOWING >= 0.4)
    return stands & ((drained & ~(given_up & (col("source_names") >= 2))) | vanished)


def _split() -> pl.Expr:
    """The country draws a line that others hardly do, so it has much more of the target."""
    return (
        EVIDENCE.ge(pl.when("exclusive").then(CLEAR).otherwise(6))
        # The very word that outsiders go by must lead locals elsewhere. In “Pioneer RV Park” it
        # is another word that does, and a park is still a park.
        & (col("misled") >= 5)
        & (WEIGHT >= 1.5)
        & (TARGET_RATIO >= 2)
        & (EXPLAINED >= 0.1)
        # Otherwise the word has two meanings, as terminal has: everywhere, or between countries.
        & (col("expected") >= 2 * col("abroad"))
        & (RELATED | (col("exclusive") & OVERWHELMING))
        & WIDELY_READ
        # Places that stop at an ancestor are labelled loosely, not differently.
        & ~col("wider")
    )


def _evidence(pairs: pl.DataFrame) -> pl.Series:
    """Against the target being merely common there: a binomial tail, for weighted counts.

    The places that kept the source say how far a convention is followed, not whether there is one.
    """
    places, following, common = pairs.select(
        "effective_others",
        following=(WEIGHT / (col("all_weight") - col("kept_weight"))).clip(0, 1),
        common=(col("target_rate") / (1 - col("source_rate"))).clip(0, 1),
    )
    hits = (places * following).to_numpy()
    chance = betainc(hits, places.to_numpy() - hits + 1, common.to_numpy())
    return pl.Series(-np.log10(chance + 1e-300)).round(6)
