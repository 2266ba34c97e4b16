"""A pretrained Hugging Face encoder, fine-tuned as in the WeMap paper.

`transformers` and `underthesea` take seconds to import, so only a run that needs them does.
"""

from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling.errors import InputError
from modeling.network.encoder import Encoder, Recipe, Tokens
from modeling.settings import PRESETS, Pretrained, Settings

LENGTH = 64
PADDING = -1
SUBFOLDER = "transformer"
# Others may look at their inputs' values in Python, which a recorded step cannot do.
TYPES_THAT_FIT_GRAPHS = ("bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta")


class TransformerEncoder(Encoder):
    recipe = Recipe(
        epochs=30,
        patience=5,
        batch_size=32,
        learning_rate=2e-5,
        head_learning_rate=1e-3,
        best_by_f1=True,
    )
    names_at_once = 128

    def __init__(self, backbone: Any, tokenizer: Any, segmented: bool) -> None:
        super().__init__()
        self.width = backbone.config.hidden_size
        self.backbone = backbone.float()
        self.tokenizer = tokenizer
        self.segmented = segmented
        self.fits_graphs = backbone.config.model_type in TYPES_THAT_FIT_GRAPHS
        # The vocabulary is up to four fifths of the weights, and a batch touches a few hundred
        # rows of it. Updating only those is most of a CPU's gain over the plain recipe.
        vocabulary = self.backbone.get_input_embeddings()
        vocabulary.sparse = True
        # Padding is masked and has no gradient anyway. Leaving its row out would wait for the GPU.
        vocabulary.padding_idx = None

    @classmethod
    def for_names(cls, names: pl.Series, settings: Settings) -> Self:
        from transformers import AutoModel, AutoTokenizer, logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        chosen = PRESETS.get(settings.transformer, Pretrained(settings.transformer))
        try:
            backbone = AutoModel.from_pretrained(chosen.source, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(chosen.source, trust_remote_code=False)
        except Exception as error:  # Each file format and the hub raise their own kinds.
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"Cannot load the transformer {chosen.source}: {cause}") from error
        if backbone.config.is_encoder_decoder or backbone.main_input_name != "input_ids":
            raise InputError(f"{chosen.source} is not a text encoder such as BERT or RoBERTa.")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"{chosen.source} has no tokenizer files.")
        # PhoBERT in a folder, or a model fine-tuned from it, needs segmenting as the preset does.
        segmented = chosen.segmented or type(tokenizer).__name__.startswith("Phobert")
        return cls(backbone, tokenizer, segmented)

    def describe(self, folder: Path) -> dict[str, Any]:
        self.backbone.config.save_pretrained(folder / SUBFOLDER)
        self.tokenizer.save_pretrained(folder / SUBFOLDER)
        return {"segmented": self.segmented}

    @classmethod
    def restore(cls, description: dict[str, Any], folder: Path) -> Self:
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        config = AutoConfig.from_pretrained(folder / SUBFOLDER, trust_remote_code=False)
        backbone = AutoModel.from_config(config, trust_remote_code=False)  # type: ignore[no-untyped-call]
        tokenizer = AutoTokenizer.from_pretrained(folder / SUBFOLDER, trust_remote_code=False)
        return cls(backbone, tokenizer, description["segmented"])

    def tokenize(self, names: pl.Series) -> Tokens:
        texts = segment(names.to_list()) if self.segmented else names.to_list()
        longest = min(LENGTH, self.tokenizer.model_max_length)
        pieces = self.tokenizer(texts, truncation=True, max_length=longest)["input_ids"]
        tokens = np.full((len(texts), longest), PADDING, np.int32)
        for row, ids in zip(tokens, pieces, strict=True):
            row[: len(ids)] = ids
        return tokens

    def lengths(self, tokens: Tokens) -> NDArray[np.integer]:
        lengths: NDArray[np.integer] = (tokens != PADDING).sum(axis=1).clip(min=1)
        return lengths

    def batch(self, tokens: Tokens) -> list[Tensor]:
        return [self.trimmed(tokens, self.lengths(tokens))]

    def forward(self, ids: Tensor) -> Tensor:
        mask = ids != PADDING
        ids = ids.where(mask, self.tokenizer.pad_token_id or 0)
        states: Tensor = self.backbone(input_ids=ids, attention_mask=mask.long())[0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)

    def optimizers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        vocabulary = self.backbone.get_input_embeddings().weight
        others = [weights for weights in self.parameters() if weights is not vocabulary]
        # The sparse one waits for the GPU, so it comes last.
        return [
            torch.optim.AdamW(others, learning_rate, fused=True),
            torch.optim.SparseAdam([vocabulary], learning_rate),
        ]


def segment(names: list[str]) -> list[str]:
    """Join the syllables of each Vietnamese word: `trường đại học` becomes `trường đại_học`."""
    from underthesea import word_tokenize

    # Its own normalising would move the tones back to where PhoBERT does not expect them.
    return [word_tokenize(name, format="text", use_token_normalize=False) for name in names]
