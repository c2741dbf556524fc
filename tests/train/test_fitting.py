import pytest
import torch

from support import labelled_rows
from surnamer import SurnamerError
from surnamer_train.runs import load_tensors
from surnamer_train.training import train
from trainings import NEW, SMALL, accuracy, same_weights, split_file


def contradicting(count):
    """Validation rows by which the first epoch is the best."""
    other = {"IT": "PL", "PL": "FI", "FI": "IT"}
    return [(name, other[label]) for name, label in labelled_rows(count // 3, seed=1)]


def test_early_stopping_keeps_the_best_epoch(tmp_path):
    path = split_file(tmp_path, validation=contradicting(30))
    options = SMALL | {"data": path, "schedule": "plateau", "patience": 3}
    long, short = (train(options | {"epochs": n}, tmp_path / str(n)) for n in (50, 1))
    assert [epoch["rate"] for epoch in long.history["member-1"]] == [0.0015] * 3 + [0.00075]
    assert same_weights(long, short)


@pytest.mark.parametrize(("names", "kept"), [(6, 4), (150, 1)])
def test_only_many_validation_names_overrule_a_cycle(tmp_path, names, kept):
    path = split_file(tmp_path, validation=contradicting(names))
    assert train(SMALL | {"data": path}, tmp_path / "a").facts["kept_epochs"] == {"member-1": kept}


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_a_penalty_shrinks_the_weights(tmp_path, penalty):
    options = SMALL | {"data": split_file(tmp_path)}
    runs = (train(options | {penalty: x}, tmp_path / str(x)) for x in (0, 0.1))
    free, held = (run.model.classifiers[0].encoder.table.abs().sum() for run in runs)
    assert held < free / 2


def test_a_checkpoint_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    torch.save({"model": Trap()}, tmp_path / "a.pth")
    with pytest.raises(SurnamerError, match="more than weights"):
        load_tensors(tmp_path / "a.pth")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_training_on_cuda(data, tmp_path, model):
    options = {"data": data, "model": model, "device": "cuda", "memory": 999}
    assert accuracy(train(options, tmp_path), NEW) > 0.9
