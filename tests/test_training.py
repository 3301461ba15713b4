"""The examples in docs/training.md, on tiny models."""

import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from sklearn.metrics import f1_score

from tests.test_docs import ROOT, blocks

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]  # the libraries advise on workers
BLOCKS = blocks(ROOT / "docs" / "training.md", "py")


@pytest.fixture
def page(tmp_path, monkeypatch):
    """The names that the examples define."""
    for library in "torch", "lightning", "transformers":
        pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(BLOCKS), names)
    names["torch"].manual_seed(0)
    return SimpleNamespace(**names)


def linear_problem(torch):
    """Sorted by class, so that the first batches hold only one."""
    targets = torch.arange(120) // 40
    inputs = torch.randn(120, 3) + 2 * torch.eye(3)[targets]
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(inputs, targets), batch_size=16)
    return torch.nn.Linear(3, 3), loader, inputs, targets


def test_the_plain_loop_feeds_loggers(page):
    model, loader, inputs, targets = linear_problem(page.torch)
    writer, mlflow = Mock(), Mock()
    page.log(page.validate(model, loader, 3), 7, writer, mlflow)
    expected = pytest.approx(f1_score(targets, model(inputs).argmax(1), average="macro"))
    writer.add_scalar.assert_any_call("val/f1_macro", expected, 7)
    assert mlflow.log_metrics.call_args.args[0]["val/f1_macro"] == expected


def test_the_segmentation_loop(page):
    model, images = page.torch.nn.Conv2d(1, 3, 1), page.torch.randn(6, 1, 8, 8)
    masks = page.torch.randint(3, (6, 8, 8))
    found = page.validate_segmentation(model, zip(images.split(4), masks.split(4), strict=True))
    expected = f1_score(masks.ravel(), model(images).argmax(1).ravel(), average="macro")
    assert found["dice_macro"] == pytest.approx(expected)


def test_lightning_keeps_the_best_epoch(page):
    model, loader, inputs, targets = linear_problem(page.torch)
    trainer = page.L.Trainer(max_epochs=3, accelerator="cpu", callbacks=[page.checkpoint], logger=False)
    trainer.fit(page.Classifier(model, 3), loader, loader)
    expected = f1_score(targets, model(inputs).argmax(1), average="macro")
    assert trainer.callback_metrics["val_f1_macro"].item() == pytest.approx(expected)
    assert page.checkpoint.best_model_score.item() >= expected - 1e-6


def test_the_trainer_keeps_the_best_epoch(page):
    from transformers import BertConfig, BertForSequenceClassification

    sizes = dict(vocab_size=8, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)
    model = BertForSequenceClassification(BertConfig(id2label={0: "ham", 1: "spam", 2: "scam"}, **sizes))
    rows = [{"input_ids": [1 + row % 3, 1 + row % 7], "labels": row % 3} for row in range(24)]
    trainer = page.trainer_for(model, rows, rows)
    trainer.train()
    output = trainer.predict(rows)
    expected = f1_score(output.label_ids, output.predictions.argmax(1), average="macro")
    assert output.metrics["test_f1_macro"] == pytest.approx(expected)
    assert trainer.state.best_metric >= expected - 1e-6


WORKER = """
import sys
rank = int(sys.argv[1])
dist.init_process_group("gloo", store=dist.FileStore("store", 2), rank=rank, world_size=2)
total = ff.Accumulator(labels=range(3), logits=True)
for _ in range(2):
    total.update(actual=torch.tensor([rank, 2]), score=torch.eye(3)[[0, 2]])
result = over_all_processes(total).result()
print(result.rows.used, result["accuracy"].value)
dist.destroy_process_group()
"""


def test_accumulators_add_across_processes(tmp_path):
    pytest.importorskip("torch")
    script = "\n".join([*(each for each in BLOCKS if "import torch" in each), WORKER])
    workers = [
        subprocess.Popen(
            [sys.executable, "-c", script, rank], cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )
        for rank in "01"
    ]
    try:
        printed = [worker.communicate(timeout=120)[0].splitlines()[-1] for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    assert printed == ["8 0.75", "8 0.75"]
