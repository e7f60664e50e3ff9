import json

import numpy as np
import pytest

import fovea
from fovea import ops

torch = pytest.importorskip("torch")
nn = torch.nn


def tracked(*shape):
    return torch.rand(*shape, dtype=torch.float64, generator=torch.Generator().manual_seed(len(shape)), requires_grad=True)


GRADIENTS = {
    "extract_glimpse": (lambda x: ops.extract_glimpse(x, [[0.9, 0.1]], size=3, noise="zero"), (1, 5, 5, 2)),
    "roi_align": (lambda x: ops.roi_align(x, [[0.5, 1, 4, 3.5]], size=2), (1, 5, 5, 2)),
    "crop_and_resize": (lambda x: ops.crop_and_resize(x, torch.tensor([[0.1, 0.2, 0.8, 0.9]]), size=2), (1, 5, 5, 2)),
    "spatial_transformer": (lambda x, theta: ops.spatial_transformer(x, theta, size=3), (1, 5, 5, 2), (1, 2, 3)),
    "grid_sample": (ops.grid_sample, (1, 5, 5, 2), (1, 3, 3, 2)),
    "resize": (lambda x: ops.resize(x, size=(3, 7), convention="pillow", method="cubic", layout="nchw"), (1, 2, 5, 5)),
    "periodic_resample": (lambda x: ops.periodic_resample(x, shape=(4, 4, None)), (2, 2, 4)),
    "lrn": (lambda x: ops.lrn(x, depth_radius=1), (1, 2, 2, 4)),
    "softmax": (lambda x: ops.softmax(x, axis=0), (3, 4)),
    "log_softmax": (ops.log_softmax, (3, 4)),
    "softsign": (ops.softsign, (3, 4))}


@pytest.mark.parametrize("name", [name[:-5] for name in dir(ops) if name.endswith("_grad")])
def test_autograd_agrees_with_finite_differences(name):
    function, *shapes = GRADIENTS[name]
    assert torch.autograd.gradcheck(function, [tracked(*shape) for shape in shapes])


def test_a_gradient_is_never_lost_in_silence():
    x = tracked(1, 5, 5, 2)
    with pytest.raises(fovea.Error, match="retina has none"):
        ops.retina(x, [[0, 0]], size=2)
    with pytest.raises(fovea.Error, match="offsets: requires a gradient"):
        ops.extract_glimpse(x, tracked(1, 2), size=2)
    with torch.no_grad():
        assert not ops.retina(x, [[0, 0]], size=2).requires_grad
    assert ops.grid_sample(x.detach().numpy(), tracked(1, 3, 3, 2)).requires_grad
    changed = x * 2
    result = ops.softsign(changed)
    changed += 1
    with pytest.raises(RuntimeError, match="inplace"):
        result.sum().backward()


def test_results_keep_the_framework_and_type():
    for dtype in (torch.bfloat16, torch.float16, torch.float32, torch.int64, torch.bool):
        x = torch.arange(6).reshape(2, 3).to(dtype).T
        result = ops.transpose(x, axes=torch.Size([1, 0]))
        assert result.dtype == dtype and torch.equal(result, x.T)
    assert ops.cast(torch.ones(2), dtype=torch.bfloat16).dtype == torch.bfloat16


def test_a_tensor_is_read_by_its_values_and_not_by_its_memory():
    x = torch.arange(1.0, 7).reshape(2, 3)
    negated = torch.complex(x[:1, :1], x[:1, :1]).conj().imag
    assert negated.is_neg() and negated.is_contiguous()
    quantized = torch.quantize_per_tensor(x, 0.5, 3, torch.qint8)
    frozen = torch.nn.Parameter(x, requires_grad=False)
    for given, values in ((x, x), (x[1], x[1]), (x[0, 1], x[0, 1]), (x[:0], x[:0]), (x[:, 1:], x[:, 1:]), (negated, -x[:1, :1]), (quantized, x),
                          (x.to_sparse(), x), (x.to_sparse_csr(), x), (frozen, x), (x.bfloat16(), x)):
        result = ops.cast(given, dtype="float64")
        assert type(result) is torch.Tensor and torch.equal(result, values.double())
    assert type(ops.softsign_grad(x.numpy(), x)) is np.ndarray and type(ops.softsign_grad(x, x.numpy())) is torch.Tensor


def test_a_data_loader_s_workers_can_call_it():
    images = torch.rand(4, 300, 300, 3)
    wanted = ops.resize(images, size=150)
    loader = torch.utils.data.DataLoader(list(images), batch_size=2, num_workers=2, multiprocessing_context="fork", timeout=60,
                                         collate_fn=lambda batch: ops.resize(torch.stack(batch), size=150))
    assert torch.equal(torch.cat(list(loader)), wanted)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.relu = nn.ReLU(inplace=True)
        self.attention = nn.MultiheadAttention(8, 2)
        self.body = nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8))

    def forward(self, x):
        x = self.relu(self.body(x))
        return self.relu(self.attention(x, x, x)[0])


@pytest.mark.parametrize("suffix", [".npz", ".safetensors", ".pt"])
def test_a_record_has_each_leaf_in_the_order_of_running(suffix):
    torch.manual_seed(0)
    model, x = Model(), torch.randn(5, 1, 8)
    with fovea.record(model) as good:
        model(x)
    names = ["body.0", "body.1", "relu", "attention.0", "attention.1", "relu#2"]
    model.body[1].eps = 0.1
    with fovea.record(model) as bad:
        model(x)
    assert list(good) == names and good["body.1"].min() < 0 and not good["relu"].requires_grad
    good["half"] = bad["half"] = x.bfloat16()
    good.save("good" + suffix)
    fovea.assert_close("good" + suffix, good, rtol=0, atol=0)
    result = fovea.diff(bad, "good" + suffix)
    assert result.first_divergence == "body.1" and [pair.name for pair in result.pairs] == names + ["half"]


def test_the_notebook_runs_from_top_to_bottom(root, monkeypatch):
    monkeypatch.chdir(root / "docs")
    names, results = {}, []
    for cell in json.loads((root / "docs/notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            *statements, last = cell["source"]
            exec("".join(statements), names)
            results.append(eval(last, names))
    assert results[0]._repr_png_().startswith(b"\x89PNG")
    assert "Pillow's linear" in str(results[1]) and "PyTorch's linear" in str(results[1])
    assert results[2].first_divergence == "4"
