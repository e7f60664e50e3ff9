#!/usr/bin/env python3
"""Times work that no kernel was tuned to, drawn at random, beside PyTorch and a plain copy. The worst comes first.

    untuned.py [--seed N] [--each N] [--threads N] [--round] [NAME_PREFIX ...]

It needs a Python with Fovea's wheel, PyTorch, torchvision and OpenCV. Both sides are called from Python.
"""
import argparse
import os
import random
import statistics
import sys
import time

import cv2
import torch
import torchvision
from torch.nn import functional as F
from torchvision.transforms import v2

from fovea import ops

FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
# N, H, W, C
IMAGES = [(1, 719, 1283, 3), (1, 1001, 1499, 1), (4099, 13, 11, 1), (1500, 17, 19, 3), (3, 57, 83, 67), (17, 131, 97, 3), (2, 29, 31, 515), (1, 21, 23, 3)]
ROWS = [((1, 1000003), -1), ((50021, 37), -1), ((400009, 3), -1), ((1009, 1013), -1), ((1009, 1013), 0), ((100003, 7), 0), ((7, 331, 419), 1),
        ((30011, 11, 3), 1), ((3, 5), -1)]
LENGTHS = [999, 100003, 3000017]
BOX_COUNTS = [3, 200]
DRAW_COUNTS = [1001, 1000003]
LOGITS = [(1, 50257), (20011, 5), (61, 3001)]
# As models have them. Rows that lie a power of two apart compete for the same places in a cache.
ROUND_IMAGES = [(1, 1024, 1024, 1), (1, 512, 1024, 4), (8, 224, 224, 3), (1024, 32, 32, 1), (256, 32, 32, 3), (8, 64, 64, 64), (2, 256, 256, 16),
                (16, 16, 16, 512), (2, 256, 256, 8)]
ROUND_ROWS = [((8, 131072), -1), ((16384, 64), -1), ((65536, 16), -1), ((131072, 8), -1), ((524288, 2), -1), ((8192, 256), -1), ((1024, 1024), 0),
              ((4, 16, 256, 256), 1), ((4, 2, 512, 512), 1), ((32, 1024, 32), 1), ((4096, 512), 0), ((2, 256, 64, 64), 1)]


def values(shape, dtype):
    return torch.randint(0, 256, shape, dtype=dtype) if dtype == torch.uint8 else torch.randn(shape).to(dtype)


def images(pick, dtypes=FLOATS):
    """As Fovea takes them, the same memory as PyTorch does, and the layout."""
    x, layout = values(pick(IMAGES), pick(dtypes)), pick(["nhwc", "nchw"])
    planar = x.permute(0, 3, 1, 2) if layout == "nhwc" else x.permute(0, 3, 1, 2).contiguous()
    return x if layout == "nhwc" else planar, planar, layout


def backward(own, grad_op, forward, *inputs):
    """Only the backward pass is timed, for the last input."""
    tracked = inputs[-1].detach().requires_grad_()
    result = forward(*inputs[:-1], tracked)
    grad, own_grad = torch.randn_like(result), torch.randn_like(own())
    return lambda: grad_op(own_grad), lambda: torch.autograd.grad(result, tracked, grad, retain_graph=True)


def softmaxes(name, pick):
    (shape, axis), op, peer = pick(ROWS), name.replace("_grad", ""), getattr(torch, name.replace("_grad", ""))
    x = values(shape, pick(FLOATS))
    calls = lambda: getattr(ops, op)(x, axis=axis), lambda: peer(x, axis)
    return (x, axis), *(calls if op == name else backward(calls[0], lambda g: getattr(ops, name)(x, g, axis=axis), lambda v: peer(v, axis), x))


def pointwise(name, pick):
    x = values((pick(LENGTHS),), pick(FLOATS))
    if name == "softsign_grad":
        return (x,), *backward(lambda: x, lambda g: ops.softsign_grad(g, x), F.softsign, x)
    return (x,), lambda: getattr(ops, name)(x), (lambda: F.softsign(x)) if name == "softsign" else lambda: torch.dot(x, x) / 2


def lrns(name, pick):
    x, planar, layout = images(pick)
    given = dict(convention="torch", size=pick([3, 5, 9]), alpha=1e-3, beta=pick([0.75, 0.5, 0.6]), bias=1.5, layout=layout)
    peer = lambda v: F.local_response_norm(v.float() if v.element_size() == 2 else v, given["size"], 1e-3, given["beta"], 1.5)
    calls = lambda: ops.lrn(x, **given), lambda: peer(planar)
    return (x, layout, given["size"], given["beta"]), *(calls if name == "lrn" else backward(calls[0], lambda g: ops.lrn_grad(g, x, **given), peer, planar))


def resizes(name, pick):
    x, planar, layout = images(pick, FLOATS + [torch.uint8] * 2 * (name == "resize"))
    factor, method = pick([0.23, 0.6, 1.7]), pick(["linear", "cubic", "nearest"])
    size, smooth = [max(1, int(side * factor)) for side in planar.shape[2:]], method != "nearest" and x.element_size() != 2 and pick([True, False])
    given = dict(size=size, method=method, layout=layout, antialias=smooth or None)
    peer = lambda v: F.interpolate(v, size, mode=method if method == "nearest" else "bi" + method, antialias=smooth)
    calls = lambda: ops.resize(x, **given), lambda: peer(planar)
    return (x, layout, factor, method, smooth), *(calls if name == "resize" else backward(calls[0], lambda g: ops.resize_grad(x, g, **given), peer, planar))


def opencv_resizes(name, pick):
    x = values((1, *pick([(375, 500), (719, 1283), (1080, 1920)]), pick([1, 3, 3, 4])), pick([torch.uint8, torch.float32])).numpy()
    factor, method = pick([0.23, 0.5, 0.6, 1.7]), pick(["nearest", "linear", "linear", "cubic", "area"])
    size, flag = [int(side * factor) for side in x.shape[1:3]], getattr(cv2, "INTER_" + method.upper())
    return (x, factor, method), lambda: ops.resize(x, size=size, method=method, convention="opencv"), lambda: cv2.resize(x[0], size[::-1], interpolation=flag)


def grids(name, pick):
    x, planar, layout = images(pick)
    op, size, method = name.replace("_grad", ""), [side * 3 // 4 for side in planar.shape[2:]], pick(["linear", "linear", "cubic", "nearest"])
    theta = (torch.eye(2, 3) * 0.8 + torch.rand(len(x), 2, 3) * 0.2).to(torch.float64 if x.dtype == torch.float64 else torch.float32)
    grid_of = lambda t: F.affine_grid(t, [len(x), 1, *size], False)
    places, given = (grid_of(theta), {}) if op == "grid_sample" else (theta, dict(size=size))
    given.update(method=method, layout=layout)
    mode = method if method == "nearest" else "bi" + method
    peer = lambda v, p: F.grid_sample(v.to(p.dtype), p if op == "grid_sample" else grid_of(p), mode, align_corners=False)
    calls = lambda: getattr(ops, op)(x, places, **given), lambda: peer(planar, places)
    if op == name:
        return (x, layout, method), *calls
    wrt = pick(["input", "grid" if op == "grid_sample" else "theta"])
    arguments = (lambda p, v: peer(v, p), places, planar) if wrt == "input" else (peer, planar, places)
    return (x, layout, method, wrt), *backward(calls[0], lambda g: getattr(ops, name)(x, places, g, wrt=wrt, **given), *arguments)


def boxes(name, pick):
    x, planar, layout = images(pick, FLOATS[:3])
    count, side, ratio = pick(BOX_COUNTS), pick([7, 28]), pick([0, 2])
    corners = (torch.rand(count, 2, 2).sort(1)[0] * torch.tensor(planar.shape[:1:-1])).reshape(count, 4)
    rois = torch.cat([torch.randint(len(x), (count, 1)), corners], 1)
    given, wide = dict(size=side, sampling_ratio=ratio, aligned=True, layout=layout), torch.promote_types(x.dtype, torch.float32)
    peer = lambda v: torchvision.ops.roi_align(v.to(wide), rois.to(wide), side, 1, ratio, True)
    calls = lambda: ops.roi_align(x, rois, **given), lambda: peer(planar)
    return (x, layout, count, side, ratio), *(calls if name == "roi_align" else backward(calls[0], lambda g: ops.roi_align_grad(x, rois, g, **given), peer, planar))


def glimpses(name, pick):
    x, planar, layout = images(pick, FLOATS + [torch.uint8] * ("grad" not in name))
    offsets = torch.rand(len(x), 4, 2) * 2 - 1
    given = dict(size=[side // 3 for side in planar.shape[2:]], noise=pick(["zero", "uniform", "gaussian"]), layout=layout)
    grad = ops.extract_glimpse(x, offsets, **given)
    inputs = (x, offsets, grad) if "grad" in name else (x, offsets)
    return (x, layout, given["noise"]), lambda: getattr(ops, name)(*inputs, **given), None


def shuffles(name, pick):
    x, planar, layout = images(pick, FLOATS + [torch.uint8])
    block, order = pick([2, 3]), pick(["crd", "dcr"])
    planar = planar[..., :planar.shape[2] // block * block, :planar.shape[3] // block * block]
    planar = F.pixel_unshuffle(planar.contiguous(), block) if name == "depth_to_space" else planar
    planar = planar.contiguous(memory_format=torch.channels_last if layout == "nhwc" else torch.contiguous_format)
    x, peer = planar.permute(0, 2, 3, 1) if layout == "nhwc" else planar, F.pixel_shuffle if name == "depth_to_space" else F.pixel_unshuffle
    return (x, layout, block, order), lambda: getattr(ops, name)(x, block_size=block, order=order, layout=layout), lambda: peer(planar, block)


def glue(name, pick):
    x, planar, layout = images(pick, FLOATS + [torch.uint8])
    axes, dtype = pick([(0, 3, 1, 2), (0, 2, 3, 1), (0, 2, 1, 3), (3, 2, 1, 0)]), pick([other for other in FLOATS + [torch.uint8] if other != x.dtype])
    step, mean = pick([1, 2]), torch.rand(planar.shape[1], 1, 1).to(x.dtype if x.is_floating_point() else torch.float32) + 1
    numbers = mean.flatten().tolist()
    detail, given, peer = {
        "transpose": (axes, dict(axes=axes), lambda: x.permute(axes).clone(memory_format=torch.contiguous_format)),
        "slice": (step, dict(index=":,:,2:-3:%d" % step), lambda: x[:, :, 2:-3:step].clone(memory_format=torch.contiguous_format)),
        "pad": ("", dict(before=(0, 0, 2, 1), after=(0, 0, 1, 2)), lambda: F.pad(x, (1, 2, 2, 1))),
        "cast": (dtype, dict(dtype=dtype), lambda: x.to(dtype)),
        "normalize": (layout, dict(mean=numbers, std=numbers, layout=layout), lambda: (planar - mean).div_(mean))}[name]
    return (x, detail), lambda: getattr(ops, name)(x, **given), peer


def draws(name, pick):
    count, dtype = pick(DRAW_COUNTS), pick(FLOATS[:3])
    if name == "stateless_multinomial":
        x, samples = values(pick(LOGITS), dtype), pick([1, 33])
        return (x, samples), lambda: ops.stateless_multinomial(x, num_samples=samples), lambda: torch.multinomial(x.softmax(-1), samples, True)
    generator = None if "truncated" in name or dtype == torch.float16 else pick(["tf", "torch", "numpy"])
    peer = {"uniform": torch.Tensor.uniform_, "normal": torch.Tensor.normal_}.get(name[17:], torch.nn.init.trunc_normal_)
    seed = (1, 2) if generator in ("tf", None) else 1
    given = dict(shape=count, dtype=dtype, seed=seed, **({"generator": generator} if generator else {}))
    return (torch.empty(count, dtype=dtype), generator), lambda: getattr(ops, name)(**given), lambda: peer(torch.empty(count, dtype=dtype))


def preprocessing(name, pick):
    """Resize, crop, normalize and transpose, beside each library's own."""
    x, mean, std = values((1, *pick([(375, 500), (1080, 1440), (3000, 4000)]), 3), torch.uint8), (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    convention = "opencv" if name == "chain_opencv" else "pillow"

    def own():
        cropped = ops.slice(ops.resize(x.numpy(), size=(256, 341), convention=convention), index=":,16:240,58:282")
        return ops.normalize(ops.transpose(cropped, axes=(0, 3, 1, 2)), divisor=255, mean=mean, std=std, layout="nchw")

    def opencv():
        blob = cv2.dnn.blobFromImage(cv2.resize(x.numpy()[0], (341, 256))[16:240, 58:282], 1 / 255, mean=[255 * each for each in mean])
        blob /= deviations
        return blob
    deviations = torch.tensor(std)[:, None, None].numpy()
    vision = v2.Compose([v2.Resize((256, 341)), v2.CenterCrop(224), v2.ToDtype(torch.float32, scale=True), v2.Normalize(mean, std)])
    return (x,), own, opencv if convention == "opencv" else lambda: vision(x.permute(0, 3, 1, 2))


FAMILIES = {
    softmaxes: "softmax log_softmax softmax_grad log_softmax_grad", pointwise: "softsign softsign_grad l2_loss", lrns: "lrn lrn_grad",
    resizes: "resize resize_grad", grids: "grid_sample grid_sample_grad spatial_transformer spatial_transformer_grad", boxes: "roi_align roi_align_grad",
    glimpses: "extract_glimpse extract_glimpse_grad retina", shuffles: "depth_to_space space_to_depth", glue: "transpose slice pad cast normalize",
    draws: "stateless_random_uniform stateless_random_normal stateless_truncated_normal stateless_multinomial",
    opencv_resizes: "resize_opencv", preprocessing: "chain_torchvision chain_opencv"}


def median_ms(call):
    time.sleep(0.02)  # The other side's threads spin for a moment; for 200 ms unless KMP_BLOCKTIME says less.
    times, end = [], time.perf_counter() + 0.05
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def measure(family, name, seed):
    torch.manual_seed(0)
    (x, *details), own, peer = family(name, random.Random(seed).choice)
    result = own()
    source, target = (torch.zeros((x.nbytes + result.nbytes) // 2, dtype=torch.uint8) for _ in range(2))
    return label_of(name, x, details), median_ms(own), median_ms(peer) if peer else None, median_ms(lambda: target.copy_(source))


def label_of(name, x, details):
    return " ".join(map(str, [name, x.dtype, "×".join(map(str, x.shape)), *details])).replace("torch.", "")


def options():
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=6, help="how many draws of each op")
    parser.add_argument("prefixes", nargs="*", default=[""])
    return parser


def chosen_draws(args):
    return [(family, name, "%s %d %d" % (name, args.seed, i)) for family, names in FAMILIES.items() for name in names.split()
            if name.startswith(tuple(args.prefixes)) for i in range(args.each)]


def print_table(rows):
    print("%-78s %9s %9s %9s %9s" % ("work (ms)", "Fovea", "peer", "copy", "speed-up"))
    for label, own, peer, copy in sorted(rows, key=lambda row: (row[2] is None, (row[2] or row[3]) / row[1])):
        print("%-78s %9.3f %9.3f %9.3f %9.2f" % (label, own, peer or float("nan"), copy, (peer or copy) / own))
    ratios = [peer / own for _, own, peer, _ in rows if peer] or [1]
    print("geometric mean %.2fx; %d of %d lose" % (statistics.geometric_mean(ratios), sum(ratio < 1 for ratio in ratios), len(ratios)))


def main():
    parser = options()
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--round", action="store_true", help="draw the round shapes that models have, and not odd ones")
    args = parser.parse_args()
    if args.round:
        IMAGES[:], ROWS[:] = ROUND_IMAGES, ROUND_ROWS
    if "MALLOC_MMAP_MAX_" not in os.environ:
        # As in race.py, the peers are not charged for page faults. Fovea takes its thread count from the cores that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:args.threads])
        os.execve(sys.executable, [sys.executable, *sys.argv], dict(os.environ, KMP_BLOCKTIME="5", MALLOC_MMAP_MAX_="0", MALLOC_TRIM_THRESHOLD_=str(1 << 34)))
    torch.set_num_threads(args.threads)
    cv2.setNumThreads(args.threads)
    print_table([measure(*draw) for draw in chosen_draws(args)])


if __name__ == "__main__":
    main()
