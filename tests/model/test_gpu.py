"""These need a CUDA GPU, and are skipped without one."""

import polars as pl
import pytest
import torch
from polars.testing import assert_frame_equal

from modeling.errors import InputError
from modeling.network import device, lstm, network, training
from modeling.network.graphs import Graphs
from modeling.network.model import Model
from modeling.network.transformer import TYPES_THAT_FIT_GRAPHS, TransformerEncoder
from tests.functions.encoder import save_tiny_encoder
from tests.model.towns import WORDS, decisions, named, run, town

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")

PLACES = named(*(f"{word} kabox" for word in WORDS), "", "bank " * 80)
ANSWERS = [[one] for one in WORDS.values()]


def trained(rows, **settings):
    labels = decisions({place: categories for place, (_, categories) in enumerate(rows)})
    return run(rows, reviewed=labels, **settings)


def transformer(folder, kind="bert", **sizes):
    """Untrained, and with no dropout."""
    from transformers import AutoConfig, AutoModel

    save_tiny_encoder(folder, list(WORDS))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2} | sizes
    config = AutoConfig.for_model(kind, vocab_size=20, pad_token_id=0, **sizes)
    config.update({name: 0.0 for name in config.to_dict() if "dropout" in name})
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("encoder", ["ngram", "lstm", "transformer"])
def test_weights_from_the_gpu_predict_the_same_on_the_cpu(encoder, half, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: half == torch.bfloat16)
    assert device.half_precision(device.best_device()) == half
    folder = transformer(tmp_path / "tiny")
    result = trained(town(), encoder=encoder, transformer=folder, epochs=15, batch_size=8)
    assert result.device == "cuda"
    there = result.model.predict(PLACES)
    assert there["categories"][:4].to_list() == ANSWERS

    result.model.save(tmp_path / "saved")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    here = Model.load(tmp_path / "saved").predict(PLACES)
    assert here["categories"][:4].to_list() == ANSWERS
    assert_frame_equal(here.select("confidence"), there.select("confidence"), abs_tol=0.02)


@pytest.mark.parametrize("kind", ["lstm", *TYPES_THAT_FIT_GRAPHS])
def test_recorded_steps_learn_what_plain_ones_do(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "DROPOUT", 0)
    monkeypatch.setattr(lstm, "RECURRENT_DROPOUT", 0)
    settings = {"encoder": "lstm"}
    if kind != "lstm":
        settings = {"encoder": "transformer", "transformer": transformer(tmp_path, kind)}
    # Batches of several widths, and a short one at the end of each epoch.
    rows = [
        (f"{name.split()[0]} " * (number % 37) + name, one)
        for number, (name, one) in enumerate(town(23))
    ]

    def losses():
        history = trained(rows, epochs=5, batch_size=8, learning_rate=1e-3, **settings).history
        return [epoch.train_loss for epoch in history]

    made = []
    monkeypatch.setattr(training, "Graphs", lambda one: made.append(Graphs(one)) or made[-1])
    recorded = losses()
    assert len(made[0].recordings) > 1
    monkeypatch.setattr(training, "Graphs", lambda one: None)
    assert recorded == pytest.approx(losses(), rel=0.02)
    assert recorded[-1] < 0.9 * recorded[0]


def test_a_transformer_that_cannot_be_recorded_is_trained_step_by_step(tmp_path):
    folder = transformer(tmp_path, "modernbert", layer_types=["full_attention"] * 2)
    result = trained(town(), encoder="transformer", transformer=folder, epochs=15, batch_size=8)
    assert not result.model.network.encoder.fits_graphs
    assert result.model.predict(PLACES)["categories"][:4].to_list() == ANSWERS


@pytest.fixture
def limit_memory():
    def limit(megabytes):
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + megabytes * 2**20
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])

    yield limit
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_a_batch_that_really_does_not_fit_is_split(tmp_path, limit_memory, monkeypatch):
    # One layer's values for the whole batch are 512 MB.
    folder = transformer(tmp_path, intermediate_size=65_536)
    rows = [(f"{name} {name.split()[0]}" * 20, one) for name, one in town(16)]
    sizes, batch = [], TransformerEncoder.batch
    monkeypatch.setattr(
        TransformerEncoder, "batch", lambda self, one: sizes.append(len(one)) or batch(self, one)
    )
    limit_memory(900)
    result = trained(rows, encoder="transformer", transformer=folder, epochs=8, batch_size=64)
    assert sizes[:2] == [64, 32]
    assert result.history[-1].train_loss < result.history[0].train_loss
    assert result.predictions.select(pl.col("confidence").is_finite().all()).item()


def test_a_network_that_really_does_not_fit_fails_with_advice(tmp_path, limit_memory):
    folder = transformer(tmp_path, intermediate_size=1_048_576)
    limit_memory(50)
    with pytest.raises(InputError, match="smaller transformer"):
        trained(town(), encoder="transformer", transformer=folder)
