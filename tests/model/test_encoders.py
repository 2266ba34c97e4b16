import json

import numpy as np
import polars as pl
import pytest
import torch
from polars.testing import assert_frame_equal
from torch.nn.functional import embedding_bag

from modeling.errors import InputError
from modeling.network.features import hash_grams
from modeling.network.model import Model
from modeling.network.sparse import weighted_sums
from modeling.network.transformer import TransformerEncoder
from modeling.settings import Settings
from tests.functions.encoder import save_tiny_encoder
from tests.model.towns import (
    WORDS,
    decisions,
    named,
    run,
    town,
)


@pytest.fixture
def tiny(tmp_path):
    return save_tiny_encoder(tmp_path / "tiny", list(WORDS))


@pytest.mark.parametrize("encoder", ["ngram", "lstm", "transformer"])
def test_each_encoder_learns_and_predicts_the_same_after_loading(encoder, tiny, tmp_path):
    labelled = decisions({place: categories for place, (_, categories) in enumerate(town())})
    model = run(
        town(), reviewed=labelled, encoder=encoder, transformer=tiny, epochs=15, batch_size=8
    ).model
    places = named(*(f"{word} kabox" for word in WORDS), "", "東京" * 200)
    assert model.predict(places)["categories"][:4].to_list() == [[one] for one in WORDS.values()]

    model.save(tmp_path / "saved")
    (tmp_path / "tiny").rename(tmp_path / "gone")
    assert_frame_equal(Model.load(tmp_path / "saved").predict(places), model.predict(places))
    assert {path.suffix for path in (tmp_path / "saved").rglob("*.*")} == {".json", ".safetensors"}
    # Padding to the longest name of a batch must not change a short one.
    assert_frame_equal(model.predict(places[:1]), model.predict(places)[:1], abs_tol=1e-3)


def test_the_hash_never_changes_because_saved_weights_depend_on_it():
    characters, words = next(hash_grams(pl.Series(["chợ đêm"])))
    assert characters.buckets[1].tolist() == [0, 3097540, 2839574, 140071, 133637]
    assert words.buckets[0].tolist() == [1213991, 3793571, 2954962, 981862, 0]


def test_characters_ignore_accents_and_words_keep_them():
    market, dog = (next(hash_grams(pl.Series([name]))) for name in ("chợ", "chó"))
    assert np.array_equal(market[0].buckets, dog[0].buckets)
    assert market[1].buckets[0, 0] != dog[1].buckets[0, 0]


def test_the_sparse_gradient_equals_the_dense_one():
    table = torch.linspace(-1, 1, 18).reshape(6, 3).requires_grad_()
    rows, starts = torch.tensor([4, 1, 4, 1, 0]), torch.tensor([0, 3, 3])
    weights = torch.tensor([0.5, 1, 2, 3, 4])
    ours, plain = (
        torch.autograd.grad(sums.square().sum(), table)[0]
        for sums in (
            weighted_sums(table, rows, starts, weights),
            embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights),
        )
    )
    torch.testing.assert_close(ours.to_dense(), plain)


def test_a_folder_without_a_model_is_named_in_the_error(tmp_path):
    with pytest.raises(InputError, match=f"Cannot load the transformer {tmp_path}"):
        run(town(1), encoder="transformer", transformer=str(tmp_path))


def test_code_that_comes_with_a_model_is_not_run(tmp_path):
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(InputError, match="custom code"):
        run(town(1), encoder="transformer", transformer=str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_phobert_reads_segmented_words_before_and_after_saving(tmp_path):
    from transformers import PhobertTokenizer, RobertaConfig, RobertaModel

    merges = ["v ă", "vă n", "văn _", "văn_ h", "văn_h o", "văn_ho á</w>"]
    (tmp_path / "vocab.txt").write_text("văn_hoá 1\n", encoding="utf-8")
    (tmp_path / "bpe.codes").write_text("".join(f"{pair} 1\n" for pair in merges), encoding="utf-8")
    folder = tmp_path / "phobert"
    PhobertTokenizer(str(tmp_path / "vocab.txt"), str(tmp_path / "bpe.codes")).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    RobertaModel(RobertaConfig(vocab_size=8, intermediate_size=8, **sizes)).save_pretrained(folder)

    names = pl.Series(["văn hoá"])
    encoder = TransformerEncoder.for_names(names, Settings("transformer", str(folder)))
    restored = TransformerEncoder.restore(encoder.describe(tmp_path), tmp_path)
    for one in (encoder, restored):
        ids = one.tokenize(names)[0, :3].tolist()
        assert one.tokenizer.convert_ids_to_tokens(ids) == ["<s>", "văn_hoá", "</s>"]
