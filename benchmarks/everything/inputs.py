"""A made-up world, from a seed: ten scripts, 2,500 categories, 1,000 functions and 50 cultures."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from labeling.functions.lookups import DATA
from labeling.projects.pelias import PELIAS

CATEGORIES, FUNCTIONS, CULTURES = 2500, 1000, 50
GOLD, TEAM = 30_000, [f"annotator{n}" for n in range(7)]
VOCABULARY = 30_000
TRANSFORMER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A country needs about this many places to be a culture, so a small world has fewer cultures.
PLACES_A_CULTURE = 300
# It has too few places to be a culture unless someone asks.
SMALL_COUNTRY, SMALL_COUNTRY_PLACES = "AD", 90
COUNTRIES = (
    "PL RU JP EG TH IN KR GR CN IL CZ UA TW SA LA NP KP CY HK PS TR BG MO IQ KH BT MN AL SG JO "
    "HU KZ PH MA MM LK UZ MK MY LB RO RS ID DZ VN BD KG MT BN TN"
)


def _letters(first: str, last: str) -> list[str]:
    return [chr(code) for code in range(ord(first), ord(last) + 1)]


def _syllables(consonants: Any, vowels: Any) -> list[str]:
    return [consonant + vowel for consonant in consonants for vowel in vowels]


# The pieces of a script's words, and what stands between the words.
SCRIPTS = [
    (_syllables("bcčdfghjklłmnprsštvzž", "aáąeéěiíoóöuůü"), " "),
    (_syllables("бвгджзклмнпрстфхцчш", "аеиоуыюя"), " "),
    (_letters("ァ", "ン"), ""),
    (_syllables(_letters("ب", "غ"), ["", "ا", "و", "ي"]), " "),
    (_syllables(_letters("ก", "ฮ"), "ะาิีุู"), ""),
    (_syllables(_letters("क", "न"), ["", *"ािीुेो"]), " "),
    (_letters("가", "힣")[::28], " "),
    (_syllables("βγδζθκλμνξπρστφχ", "αάεέηιίοόυω"), " "),
    (_letters("一", "龥")[::7], ""),
    (_syllables("בגדהזחטכלמנסעפצקרשת", ["", "ו", "י", "א"]), " "),
]


class World:
    """A name is a word for its category, most of the time, and words that say nothing."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self.seed, self.random = size, seed, np.random.default_rng(seed)
        self.paths = PELIAS.split()  # at the top, since the brands vote for these
        self.leaves_from = len(self.paths) * 13
        for n in range(len(self.paths), CATEGORIES):
            parents = (0, 15) if n < self.leaves_from else (15, self.leaves_from)
            self.paths.append(f"{self.paths[self.random.integers(*parents)]} > kind {n}")
        self.leaves = self.paths[self.leaves_from :]
        self.cues = [self._words(pieces, len(self.leaves), 3) for pieces, _ in SCRIPTS]
        self.others = [self._words(pieces, VOCABULARY, 2) for pieces, _ in SCRIPTS]
        self.countries = COUNTRIES.split()[: min(CULTURES, size // PLACES_A_CULTURE)]

    def _words(self, pieces: list[str], count: int, shortest: int) -> list[str]:
        drawn = np.array(pieces)[self.random.integers(len(pieces), size=(count, shortest + 1))]
        return ["".join(word[: shortest + n % 2]) for n, word in enumerate(drawn)]

    def _zipf(self, kinds: int, count: int, flatten: int = 2) -> Any:
        shares = 1 / (np.arange(kinds) + flatten)
        return self.random.choice(kinds, count, p=shares / shares.sum())

    def places(self) -> pl.DataFrame:
        """Of the imported categories, a fifth are missing and a twentieth are wrong."""
        size, leaves, random = self.size, len(self.leaves), self.random

        def some(share: float) -> pl.Series:
            return pl.Series(random.random(size) < share)

        country = self._zipf(len(self.countries), size, flatten=10)
        script, kind = country % len(SCRIPTS), self._zipf(leaves, size)
        cue = pl.Series(np.concatenate(self.cues)).gather(script * leaves + kind)
        others = pl.Series(np.concatenate(self.others))
        first, second = (
            others.gather(script * VOCABULARY + self._zipf(VOCABULARY, size)) for _ in range(2)
        )
        gap = pl.Series([gap for _, gap in SCRIPTS]).gather(script)
        brands = pl.read_csv(DATA / "brands.csv", infer_schema=False)["name"].shuffle(self.seed)
        name = pl.concat_str(
            pl.when(some(0.75)).then(cue + gap),
            first,
            pl.when(some(0.7)).then(gap + second),
            pl.when(some(0.1)).then(" " + pl.Series(self._zipf(999, size)).cast(pl.String)),
            ignore_nulls=True,
        )
        chain = self._zipf(len(brands), size)
        is_chain = some(0.05)
        truth = np.where(is_chain, chain % leaves, kind)
        # Each country calls one common category by the name of another.
        said = np.where(truth == country % 20, 20 + country, truth)
        said = np.where(some(0.05), self._zipf(leaves, size), said)
        paths = pl.Series(self.leaves)
        also = pl.when(some(0.1)).then(paths.gather((said + 1) % leaves))
        written = pl.concat_str(paths.gather(said), also, separator="|", ignore_nulls=True)
        town = country * 20 + self._zipf(20, size)
        centres = random.uniform((-50, -170), (60, 170), (CULTURES, 2)).repeat(20, axis=0)
        spots = (centres + random.normal(0, 2, centres.shape))[town]
        spots = (spots + random.normal(0, 0.05, spots.shape)).round(6)
        codes = pl.Series(self.countries).gather(country)
        return pl.select(
            id=pl.format("p{}", pl.int_range(size)),
            name=pl.when(is_chain).then(brands.gather(chain)).otherwise(name),
            lat=pl.Series(spots[:, 0]),
            lon=pl.Series(spots[:, 1]),
            country=codes.scatter(range(SMALL_COUNTRY_PLACES), SMALL_COUNTRY),
            categories=pl.when(some(0.8)).then(written),
            truth=paths.gather(truth),
        )

    def functions(self) -> list[dict[str, Any]]:
        """One for each of the commonest categories. One in twenty is a pattern."""
        functions: list[dict[str, Any]] = [{"name": "brands", "kind": "lookup", "table": "brands"}]
        for n, path in enumerate(self.leaves[: FUNCTIONS - 1]):
            cues = [words[n] for words in self.cues]
            function = {"name": f"function {n}", "labels": [path]}
            if n % 20 == 19:
                pattern = rf"^({'|'.join(cues[:5])})|\b({'|'.join(cues[5:])})\b"
                functions.append(function | {"kind": "pattern", "pattern": pattern})
            else:
                # Its last keyword says nothing, so functions overlap and conflict.
                stray = self.others[n % len(SCRIPTS)][20 + n // len(SCRIPTS)]
                functions.append(function | {"kind": "keyword", "keywords": [*cues, stray]})
        return functions

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        places = self.places()
        pl.DataFrame({"category": self.paths}).write_csv(folder / "taxonomy.csv")
        (folder / "functions.json").write_text(json.dumps(self.functions()))
        labels, size = places.select("id", categories="truth"), min(GOLD, self.size // 10)
        labels[-size:].write_csv(folder / "gold.csv")
        labels[-2 * size : -size].write_csv(folder / "reviewed.csv")
        answers = []
        for name in TEAM:
            slips = pl.Series(self.random.random(size) < 0.04)
            other = pl.Series(self.leaves).gather(self._zipf(len(self.leaves), size))
            answer = pl.when(slips).then(other).otherwise("categories")
            answers.append(labels[-size:].with_columns(categories=answer, annotator=pl.lit(name)))
        pl.concat(answers).write_csv(folder / "annotations.csv")
        places.drop("truth").write_csv(folder / "places.csv")
