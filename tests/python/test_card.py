"""Tensors on a GPU, with backend="cuda". All of it is skipped without one."""
import functools
import types

import pytest

import fovea
from fovea import _values

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("needs a GPU", allow_module_level=True)

card = types.SimpleNamespace(**{name: functools.partial(getattr(fovea.ops, name), backend="cuda") for name in dir(fovea.ops)})


def normals(*shape, dtype=torch.float32):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0)).to("cuda", dtype)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.uint8, torch.int64, torch.bool])
def test_a_tensor_stays_on_the_card(dtype, monkeypatch):
    monkeypatch.delattr(_values, "_from_torch")
    x = normals(2, 5, 7, 3, dtype=dtype)
    result = card.transpose(x, axes=(0, 3, 1, 2))
    assert result.is_cuda and torch.equal(result, x.permute(0, 3, 1, 2))


@pytest.mark.parametrize("view", [lambda x: x[1:], lambda x: x.T, lambda x: x[:, ::2], lambda x: x[:0], lambda x: x[0, 1]])
def test_views_are_read_as_they_look(view):
    x = view(normals(6, 7))
    torch.testing.assert_close(card.softsign(x), torch.nn.functional.softsign(x))


def test_work_that_pytorch_has_only_queued_comes_first():
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(1 << 20, device="cuda")
        torch.cuda._sleep(1 << 27)
        assert card.l2_loss(x.add_(1)).item() == 1 << 19


def test_other_inputs_may_be_anywhere():
    x = normals(1, 9, 9, 2)
    for boxes in [[0.5, 1, 4, 3.5]], torch.tensor([[0.5, 1, 4, 3.5]]), torch.tensor([[0.5, 1, 4, 3.5]], device="cuda"):
        torch.testing.assert_close(card.roi_align(x, boxes, size=2), fovea.ops.roi_align(x, boxes, size=2))


def test_values_are_checked():
    with pytest.raises(fovea.Error, match="offsets"):
        card.extract_glimpse(normals(1, 9, 9, 2), torch.tensor([[0, torch.nan]], device="cuda"), size=2)


def test_gradients_stay_on_the_card(monkeypatch):
    monkeypatch.delattr(_values, "_from_torch")
    x, grid = normals(1, 2, 5, 5).requires_grad_(), normals(1, 3, 3, 2).requires_grad_()
    own = torch.autograd.grad(card.grid_sample(x, grid, layout="nchw").square().sum(), (x, grid))
    torch.testing.assert_close(own, torch.autograd.grad(torch.nn.functional.grid_sample(x, grid, align_corners=False).square().sum(), (x, grid)))
