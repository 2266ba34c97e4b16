"""A trained network with all that it needs to label places, in memory or in a folder."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from torch import Tensor

from modeling.errors import InputError
from modeling.label_sets import SET_TYPE, LabelSets, Numbers
from modeling.network.calibration import Calibration
from modeling.network.context import Context, discretize
from modeling.network.device import Splitter, best_device, memory_advice, mixed_precision
from modeling.network.encoder import Encoder, Tokens
from modeling.network.network import ENCODER_TYPES, Network
from modeling.progress import Progress, silent
from modeling.text import normalize
from modeling.tree import Tree

FORMAT = 1
TOP = 5
NAMES_AT_ONCE = 16_384
GPU_BATCHES = 8
"""How many of a CPU's batches it takes to keep a GPU busy."""
CELLS_AT_ONCE = 1_000_000
LOCAL_FREQUENCY = 0.4
"""The power of a set's frequency in training that is not expected to hold in another city."""
PREDICTIONS = pl.Schema(
    {
        "categories": SET_TYPE,
        "confidence": pl.Float32(),
        "top": SET_TYPE,
        "probabilities": pl.List(pl.Float32),
    }
)


@dataclass(frozen=True)
class EncodedNames:
    """The costly part of a prediction, which is the same for every culture."""

    vectors: NDArray[np.float16]

    def take(self, rows: NDArray[np.integer]) -> "EncodedNames":
        return EncodedNames(self.vectors[rows])


@dataclass(frozen=True)
class Chances:
    """What the model says about some consecutive places."""

    rows: slice
    of_categories: Tensor
    of_answers: Tensor


class Model(torch.nn.Module):
    def __init__(
        self,
        encoder: Encoder,
        context: Context,
        sets: LabelSets,
        counts: Numbers,
        abbreviations: Mapping[str, str],
    ) -> None:
        """`counts` says how many training examples had each of the sets."""
        super().__init__()
        self.context, self.sets, self.abbreviations = context, sets, abbreviations
        self.network = Network(encoder, context, len(sets.categories))
        self.calibration = Calibration(sets, counts)

    @property
    def categories(self) -> list[int]:
        return self.sets.categories

    @property
    def countries(self) -> list[str]:
        return self.context.values["country"]

    def encode(self, places: pl.DataFrame, progress: Progress = silent) -> EncodedNames:
        names = normalize(places["name"], self.abbreviations).fill_null("")
        return self.encode_normalized(names, progress)

    @memory_advice()
    def encode_normalized(self, names: pl.Series, progress: Progress = silent) -> EncodedNames:
        encoder = self.network.encoder
        vectors = np.empty((len(names), encoder.width), np.float16)
        for start in range(0, len(names), NAMES_AT_ONCE):
            tokens = encoder.tokenize(names.slice(start, NAMES_AT_ONCE))
            done = start
            for rows, encoded in self.encode_tokens(tokens):
                progress("predicting", done / len(names))
                vectors[start + rows] = encoded.half().cpu().numpy()
                done += len(rows)
        return EncodedNames(vectors)

    @torch.no_grad()
    def encode_tokens(self, tokens: Tokens) -> Iterator[tuple[Numbers, Tensor]]:
        """Batches of like lengths, each with its rows."""
        encoder = self.network.eval().encoder
        lengths = encoder.lengths(tokens)
        order = np.arange(tokens.shape[0]) if lengths is None else lengths.argsort(kind="stable")
        device = encoder.device
        size = encoder.names_at_once * (GPU_BATCHES if device.type == "cuda" else 1)
        splitter = Splitter(size)

        def encode(parts: list[Numbers]) -> Tensor:
            batches = ([one.to(device) for one in encoder.batch(tokens[part])] for part in parts)
            with mixed_precision(device):
                return torch.cat([encoder(*batch) for batch in batches]).float()

        for start in range(0, len(order), size):
            rows = order[start : start + size]
            yield rows, splitter.run(rows, encode)

    @torch.no_grad()
    def chances(self, names: EncodedNames, context: Numbers) -> Iterator[Chances]:
        """In parts, because places times categories can be far more than fits in memory."""
        head, device = self.network.eval().head, self.network.encoder.device
        widest = max(len(self.categories), len(self.calibration.answers), head.dense.out_features)
        step = max(1, CELLS_AT_ONCE // widest)
        for start in range(0, len(context), step):
            rows = slice(start, start + step)
            vectors = torch.from_numpy(names.vectors[rows]).to(device).float()
            logits = head(vectors, torch.from_numpy(context[rows]).to(device)).cpu()
            yield Chances(rows, *self.calibration.chances(logits))

    def predict(
        self,
        places: pl.DataFrame,
        culture: str | None = None,
        names: EncodedNames | None = None,
        top: int = TOP,
    ) -> pl.DataFrame:
        """Each place's likeliest set and its chance, and the `top` likeliest single categories.

        With a culture, the places are seen as if they were typical places of that country. Where
        the network has never been, sets that were common in training count for less.
        """
        if culture is None:
            inputs = discretize(places)
            context, located = self.context.number(inputs), inputs["cell"].is_not_null().to_numpy()
        else:
            context = self.context.swapped(culture, places.height)
            located = np.zeros(places.height, bool)
        elsewhere = torch.from_numpy(self.context.is_elsewhere(context) & located)
        discount = (-LOCAL_FREQUENCY * self.calibration.frequency.T).exp()
        # Filled in place: small arrays that outlived each part would pin the large ones' memory.
        shape = places.height, min(top, len(self.categories))
        answer, confidence = np.empty(places.height, np.int64), np.empty(places.height, np.float32)
        columns, probabilities = np.empty(shape, np.int64), np.empty(shape, np.float32)
        for part in self.chances(names or self.encode(places), context):
            rows, merit = part.rows, part.of_answers
            if elsewhere[rows].any():
                merit = merit.where(~elsewhere[rows, None], merit * discount)
            best = merit.max(dim=1, keepdim=True).indices
            answer[rows], confidence[rows] = best[:, 0], part.of_answers.gather(1, best)[:, 0]
            probabilities[rows], columns[rows] = part.of_categories.topk(shape[1])
        predictions = pl.DataFrame(
            {
                "categories": self.sets.sets.gather(self.calibration.answers[answer]),
                "confidence": confidence,
                "top": np.array(self.categories, np.int32)[columns],
                "probabilities": probabilities,
            }
        )
        return predictions.cast(PREDICTIONS).with_row_index("place")

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        encoder = self.network.encoder
        description = {
            "format": FORMAT,
            "kind": next(name for name, kind in ENCODER_TYPES.items() if isinstance(encoder, kind)),
            "encoder": encoder.describe(folder),
            "context": asdict(self.context),
            "parents": [[one, self.sets.tree.parents[one]] for one in self.categories],
            "sets": self.sets.sets.to_list(),
            "counts": self.calibration.counts.tolist(),
            "abbreviations": dict(self.abbreviations),
        }
        (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")
        save_model(self, str(folder / "weights.safetensors"))

    @classmethod
    @memory_advice()
    def load(cls, folder: Path) -> Self:
        try:
            saved = json.loads((folder / "model.json").read_bytes())
            if saved["format"] != FORMAT:
                raise ValueError(f"it has format {saved['format']}, and this is format {FORMAT}")
            model = cls(
                ENCODER_TYPES[saved["kind"]].restore(saved["encoder"], folder),
                Context(**saved["context"]),
                LabelSets(saved["sets"], Tree(dict(saved["parents"]))),
                np.array(saved["counts"]),
                saved["abbreviations"],
            )
            load_model(model, folder / "weights.safetensors")
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            RuntimeError,
            SafetensorError,
        ) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"The saved model cannot be read ({cause}). Train again.") from error
        model.network.to(best_device())
        return model
