"""Prints the median milliseconds of PyTorch's counterpart to each workload in `run`, one a line."""
import statistics
import sys
import time
from typing import Any, Callable, Dict

import torch
from torch.nn import functional as F

DEVICE = "cuda" if sys.argv[1] == "cuda" else "cpu"
FEATURES = (128, 192, 56, 56)
ROWS = (16384, 4096)
SQUARE = (8192, 8192)
MAPS = (16, 256, 64, 64)
PHOTOS = (16, 3, 1200, 1200)

Work = Callable[[], Any]


def on(shape: tuple, function: Callable[[Any], Any]) -> Callable[[], Work]:
    def prepare() -> Work:
        x = torch.randn(shape, device=DEVICE)
        return lambda: function(x)
    return prepare


def gradient_on(shape: tuple, function: Callable[[Any], Any]) -> Callable[[], Work]:
    """Fovea's gradients start from the forward op's input, so the forward pass is timed too."""
    def prepare() -> Work:
        x, grad = torch.randn(shape, device=DEVICE, requires_grad=True), torch.randn(shape, device=DEVICE)
        return lambda: torch.autograd.grad(function(x), x, grad)
    return prepare


def lrn(x: Any) -> Any:
    return F.local_response_norm(x, 5, 5e-4, 0.75, 2.0)


def on_two(shape: tuple, other: tuple, function: Callable[[Any, Any], Any]) -> Callable[[], Work]:
    def prepare() -> Work:
        x, y = torch.rand(shape, device=DEVICE), torch.rand(other, device=DEVICE)
        return lambda: function(x, y)
    return prepare


def enlarged(x: Any) -> Any:
    return F.interpolate(x, (128, 128), mode="bilinear")


def backward_of(shape: tuple, other: tuple, function: Callable[[Any, Any], Any]) -> Callable[[], Work]:
    """For gradients that need nothing of the forward pass."""
    def prepare() -> Work:
        x = torch.rand(shape, device=DEVICE, requires_grad=True)
        y = function(x, torch.rand(other, device=DEVICE))
        grad = torch.randn_like(y)
        return lambda: torch.autograd.grad(y, x, grad, retain_graph=True)
    return prepare


def sampled(x: Any, grid: Any) -> Any:
    return F.grid_sample(x, grid, align_corners=False)


def roi_aligned(x: Any, boxes: Any) -> Any:
    from torchvision.ops import roi_align

    return roi_align(x, [torch.cat([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], 1)], 7, 100, 2)


def transformed(x: Any, theta: Any) -> Any:
    return F.grid_sample(x, F.affine_grid(theta, [16, 3, 1024, 1024], False), align_corners=False)


WORKLOADS: Dict[str, Callable[[], Work]] = {
    "glimpse-copy": on((256, 384, 384, 3), lambda x: x[:, 1:321, 1:321].contiguous()),
    "pixel-shuffle": on((4, 48, 540, 960), lambda x: F.pixel_shuffle(x, 4)),
    "pixel-unshuffle": on((4, 3, 2160, 3840), lambda x: F.pixel_unshuffle(x, 4)),
    "uniform": on((), lambda _: torch.rand(SQUARE, device=DEVICE)),
    "normal": on((), lambda _: torch.randn(SQUARE, device=DEVICE)),
    "truncated-normal": on((), lambda _: torch.nn.init.trunc_normal_(torch.empty(SQUARE, device=DEVICE))),
    "multinomial": on((2048, 32768), lambda x: torch.multinomial(x.softmax(-1), 16, True)),
    "gumbel": on((2048, 32768), lambda x: torch.multinomial(x.softmax(-1), 1, True)),
    "lrn": on(FEATURES, lrn),
    "lrn-grad": gradient_on(FEATURES, lrn),
    "softmax-long": on(ROWS, lambda x: x.softmax(-1)),
    "softmax-short": on((4194304, 16), lambda x: x.softmax(-1)),
    "log-softmax": on(ROWS, lambda x: x.log_softmax(-1)),
    "softmax-odd": on((393216, 197), lambda x: x.softmax(-1)),
    "softmax-words": on((512, 128256), lambda x: x.softmax(-1)),
    "softmax-grad": gradient_on(ROWS, lambda x: x.softmax(-1)),
    "log-softmax-grad": gradient_on(ROWS, lambda x: x.log_softmax(-1)),
    "softsign": on(SQUARE, F.softsign),
    "softsign-grad": gradient_on(SQUARE, F.softsign),
    "l2-loss": on(SQUARE, lambda x: torch.dot(x.view(-1), x.view(-1)) / 2),
    "torch-uniform": on((), lambda _: torch.rand(SQUARE, device=DEVICE)),
    "torch-normal": on((), lambda _: torch.randn(SQUARE, device=DEVICE)),
    "resize-up": on(MAPS, enlarged),
    "resize-antialias": on(PHOTOS, lambda x: F.interpolate(x, (224, 224), mode="bicubic", antialias=True)),
    "resize-grad": backward_of(MAPS, (), lambda x, _: enlarged(x)),
    "grid-sample": on_two(PHOTOS, (16, 512, 512, 2), sampled),
    "grid-sample-grad": backward_of(PHOTOS, (16, 512, 512, 2), sampled),
    "transformer": on_two(PHOTOS, (16, 2, 3), transformed),
    "transpose": on((128, 56, 56, 192), lambda x: x.permute(0, 3, 1, 2).contiguous()),
    "normalize": on_two(PHOTOS, (2, 3, 1, 1), lambda x, numbers: (x - numbers[0]) / numbers[1]),
    "slice": on(PHOTOS, lambda x: x[:, :, 1:-1, 3:-2].contiguous()),
    "pad": on(PHOTOS, lambda x: F.pad(x, (3, 2, 1, 1))),
    "cast": on(PHOTOS, lambda x: x.bfloat16()),
    # Last, since torchvision may be missing.
    "roi-align": on_two((1, 256, 200, 304), (4096, 4), roi_aligned),
    "roi-align-grad": backward_of((1, 256, 200, 304), (4096, 4), roi_aligned),
}


def milliseconds(work: Work) -> float:
    if DEVICE == "cpu":
        began = time.perf_counter()
        work()
        return 1e3 * (time.perf_counter() - began)
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop))


def main() -> None:
    for name, prepare in WORKLOADS.items():
        work = prepare()
        work()
        print(name, statistics.median(milliseconds(work) for _ in range(20 if DEVICE == "cuda" else 3)), flush=True)


if __name__ == "__main__":
    main()
