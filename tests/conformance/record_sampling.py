#!/usr/bin/env python3
"""Records the suites of the newer ops from the real libraries.

    record_sampling.py OUT_DIR [--seed N] [--scale N]

Needs ../peers/install. Every forward case is also held against models/, so the two cannot drift apart.
"""
import itertools

import numpy as np

import libraries
from check import difference
from models import generators, resize as resize_model, sampling
from record import f32, main, ramp

BOTH = [False, True]
NEAR = (1e-5, 3e-5)  # for values within [0, 1]


def agreed(s, label, op, inputs, params, real, model, source, tolerance):
    problem = difference(np.asarray(model).astype(real.dtype), real, *tolerance)
    assert not problem, (label, params, problem)
    s.expect(label, op, inputs, params, real, libraries.version(source), tolerance)


def variants(convention, methods, **options):
    return [dict(convention=convention, method=method, **dict(zip(options, values)))
            for method in methods.split() for values in itertools.product(*options.values())]


def resize_cases(s, settings):
    for p, turn in itertools.product(settings, range(3 * s.scale)):
        extent, size = s.ints(2, 24, 2), s.ints(2, 24, 2)
        if turn % 3 == 1:
            extent = [n * s.ints(2, 3, 1)[0] for n in size]
        if turn % 3 == 2 and p["convention"] != "torch":
            size[s.ints(0, 1, 1)[0]] = 1
        pixels = s.rng.randint(0, 256, (1 + turn % 2, *extent, s.rng.choice([1, 3, 4]))).astype("uint8")
        rounds = p["convention"] in ("pillow", "opencv", "torch") and (p["convention"], p["method"]) != ("torch", "area")
        for x in [f32(pixels / 255)] + [pixels] * (rounds or (p["convention"] == "tf2" and turn == 0)):
            loose = p["convention"] == "opencv" and p["method"] in ("cubic", "lanczos", "area")
            tolerance = (0, 0) if p["method"].startswith("nearest") else NEAR if x.dtype.kind == "f" else (0, int(loose)) if rounds else (1e-5, 8e-3)
            agreed(s, "%(convention)s-%(method)s" % p, "resize", dict(input=x), dict(p, size=size), libraries.resize(x, size, **p),
                   resize_model.resize(x, size, **p), p["convention"], tolerance)


def resize(s):
    import timm.layers
    import torch
    places = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    resize_cases(s, variants("pillow", "nearest linear cubic area lanczos") + variants("opencv", "nearest linear cubic area lanczos")
                 + variants("torch", "nearest nearest_exact area") + variants("torch", "linear cubic", antialias=BOTH)
                 + variants("torch", "linear cubic", coordinates=["align_corners"])
                 + variants("jax", "linear cubic lanczos", antialias=BOTH) + variants("jax", "nearest")
                 + variants("onnx", "nearest", coordinates=["half_pixel", "align_corners"], rounding=["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"])
                 + variants("onnx", "nearest", coordinates=["asymmetric"], rounding=["floor"])
                 + variants("onnx", "linear cubic", coordinates=places) + variants("onnx", "linear cubic", coordinates=places[:1], antialias=[True])
                 + variants("onnx", "cubic", coordinates=places[:1], cubic_a=[-0.5], exclude_outside=BOTH))
    x, p = f32(s.rng.uniform(0, 1, (1, 9, 9, 37))), dict(convention="torch", method="cubic")
    out = libraries.resize(x, [13, 6], **p)
    s.expect("nchw", "resize", dict(input=x.transpose(0, 3, 1, 2)), dict(p, size=[13, 6], layout="nchw"),
             out.transpose(0, 3, 1, 2), libraries.version("torch"), NEAR)
    s.expect("float64", "resize", dict(input=x.astype("float64")), dict(p, size=[13, 6]), libraries.resize(x.astype("float64"), [13, 6], **p),
             libraries.version("torch"), NEAR)
    s.expect("float16", "resize", dict(input=x.astype("float16")), dict(p, size=[13, 6]),
             libraries.resize(f32(x.astype("float16")), [13, 6], **p).astype("float16"), libraries.version("torch"), (1e-3, 1e-4))
    s.expect("defaults", "resize", dict(input=x), dict(size=[4, 20]), libraries.resize(x, [4, 20], "torch", "linear"), libraries.version("torch"), NEAR)
    for prefix in (0, 1, 5):
        tokens, q = f32(s.rng.uniform(0, 1, (1, prefix + 35, 12))), dict(p, size=[4, 9], grid=[5, 7], antialias=True)
        real = timm.layers.resample_abs_pos_embed(torch.from_numpy(tokens), [4, 9], [5, 7], prefix).numpy()
        agreed(s, "tokens", "resize", dict(input=tokens), dict(q, layout="tokens"), real, resize_model.resize_tokens(tokens, **q), "torch", NEAR)
    labels = ramp(1, 5, 7, 1, dtype="int64") + 2**60
    s.expect("labels", "resize", dict(input=labels), dict(size=[10, 14], method="nearest"), labels.repeat(2, 1).repeat(2, 2), "formula")
    for p, culprit in [(dict(size=[0, 4]), "size"), (dict(size=[2**31 - 1] * 2), "size"), (dict(convention="opencv", antialias=True), "antialias"),
                       (dict(convention="torch", method="lanczos"), "method"), (dict(convention="pillow", coordinates="align_corners"), "coordinates")]:
        s.refuse(culprit, "resize", dict(input=x), dict(dict(size=[4, 4]), **p), culprit)
    s.refuse("empty", "resize", dict(input=x[:, :0]), dict(size=[4, 4]), "input")
    s.case("shape", "resize", dict(size=[8, "?"]), shapes=dict(input="?,?,?,3"), expect_shape="[?,8,?,3]")


def resize_tf(s):
    resize_cases(s, variants("tf2", "nearest area") + variants("tf2", "linear cubic lanczos", antialias=BOTH) + variants("tf1", "area")
                 + variants("tf1", "nearest linear cubic", coordinates=["asymmetric", "align_corners", "half_pixel"]))


def some_boxes(s, whole, snap):
    """Five boxes [image, low corner, high corner], some over the edge and two on round numbers."""
    points = np.sort(s.rng.uniform(-0.3, 1.3, (5, 2, 2)), 1) * whole
    points[3:] = np.round(points[3:] * snap) / snap
    return f32(np.c_[s.rng.randint(0, 2, 5), points.reshape(5, 4)])


def roi_align(s):
    for aligned, ratio, scale, _ in itertools.product(BOTH, [0, 1, 2], [1, 0.25], range(2 * s.scale)):
        x = f32(s.rng.uniform(0, 1, (2, *s.ints(1, 14, 2), s.rng.choice([1, 3, 17]))))
        boxes, p = some_boxes(s, np.array(x.shape[2:0:-1]) / scale, 1), dict(size=s.ints(1, 5, 2), spatial_scale=scale, sampling_ratio=ratio, aligned=aligned)
        agreed(s, "boxes", "roi_align", dict(input=x, boxes=boxes), p, libraries.roi_align(x, boxes, **p), sampling.roi_align(x, boxes, **p), "torchvision", NEAR)
    x, p = f32(s.rng.uniform(0, 1, (2, 10, 16, 3))), dict(size=[3, 4], sampling_ratio=2, aligned=True)
    x1, y1, x2, y2 = (np.sort(s.rng.uniform(0, 1, (6, 2, 2)), 1).reshape(6, 4) * [16, 10, 16, 10]).T
    real = libraries.roi_align(x, f32(np.c_[[0, 0, 0, 1, 1, 1], x1, y1, x2, y2]), **p).reshape(2, 3, 3, 4, 3)
    for units, (across, down) in dict(pixels=(1, 1), fraction=(1 / 16, 1 / 10), thousandths=(1000 / 16, 100)).items():
        a, b, c, d = x1 * across, y1 * down, x2 * across, y2 * down
        for form, columns in dict(xyxy=(a, b, c, d), yxyx=(b, a, d, c), xywh=(a, b, c - a, d - b), cxcywh=((a + c) / 2, (b + d) / 2, c - a, d - b)).items():
            boxes, q = f32(np.stack(columns, -1)).reshape(2, 3, 4), dict(p, box_format=form, box_units=units)
            agreed(s, form + "-" + units, "roi_align", dict(input=x, boxes=boxes), q, real, sampling.roi_align(x, boxes, **q), "torchvision", NEAR)
    boxes = f32(np.c_[x1, y1, x2, y2])
    s.expect("one-image-nchw", "roi_align", dict(input=x[:1].transpose(0, 3, 1, 2), boxes=boxes[:3]), dict(p, layout="nchw"), real[0].transpose(0, 3, 1, 2),
             libraries.version("torchvision"), NEAR)
    s.expect("no-boxes", "roi_align", dict(input=x[:1], boxes=boxes[:0]), p, real[0, :0], "formula")
    for label, bad in dict(nan=[[0, 0, np.nan, 2, 2]], index=[[2, 0, 0, 2, 2]], fraction=[[0.5, 0, 0, 2, 2]], width=[[0, 0, 1]]).items():
        s.refuse(label, "roi_align", dict(input=x, boxes=f32(bad)), p, "boxes")


def crop_and_resize(s):
    for method, turn in itertools.product(["linear", "nearest"], range(8 * s.scale)):
        x = f32(s.rng.uniform(0, 1, (2, *s.ints(1, 14, 2), s.rng.choice([1, 3, 17]))))
        boxes, p = some_boxes(s, 1, 2), dict(size=s.ints(1, 7, 2), method=method, fill=-(turn % 2))
        boxes[0, 1:] = boxes[0, [3, 4, 1, 2]]  # the wrong way round, which flips the crop
        agreed(s, "boxes", "crop_and_resize", dict(input=x, boxes=boxes), p, libraries.crop_and_resize(x, boxes, **p), sampling.crop_and_resize(x, boxes, **p), "tf",
               NEAR)
    x, boxes = s.rng.randint(0, 256, (2, 9, 7, 3)).astype("uint8"), some_boxes(s, 1, 2)
    agreed(s, "uint8", "crop_and_resize", dict(input=x, boxes=boxes), dict(size=[4, 5]), libraries.crop_and_resize(x, boxes, [4, 5]),
           sampling.crop_and_resize(x, boxes, [4, 5]), "tf", (1e-5, 8e-3))


def grids(s):
    for method, padding, corners, turn in itertools.product(["linear", "nearest", "cubic"], ["zeros", "border", "reflection"], BOTH, range(s.scale)):
        p, size = dict(method=method, padding=padding, align_corners=corners), s.ints(2, 6, 2)
        x = f32(s.rng.uniform(0, 1, (s.ints(1, 2, 1)[0], *s.ints(2, 12, 2), s.rng.choice([1, 3, 17]))))
        grid, theta, grad = f32(s.rng.uniform(-2.5, 2.5, (2, *size, 2))), s.normal((2, 2, 3), scale=0.7), s.normal((2, *size, x.shape[3]))
        for op, name, where, q in [("grid_sample", "grid", grid, p), ("spatial_transformer", "theta", theta, dict(p, size=size))]:
            inputs = {"input": x, name: where}
            agreed(s, op, op, inputs, q, libraries.sampled(x, where, **q), getattr(sampling, op)(x, where, **q), "torch", NEAR)
            for wrt, value in zip(("input", name), libraries.sampled(x, where, grad=grad, **q)):
                s.expect("for-" + wrt, op + "_grad", dict(inputs, grad=grad), dict(q, wrt=wrt), value, libraries.version("torch"),
                         (1e-4, 1e-4 * max(1, float(np.abs(value).max()))))
        x, ties = f32(s.rng.uniform(0, 1, (2, 5, 8, 2))), np.round(grid * 4) / 4
        agreed(s, "ties", "grid_sample", dict(input=x, grid=ties), p, libraries.sampled(x, ties, **p), sampling.grid_sample(x, ties, **p), "torch", NEAR)
    s.expect("far", "grid_sample", dict(input=x, grid=np.full_like(grid, 1e30)), {}, np.zeros((2, *size, 2), "f"), "formula")
    s.refuse("nan", "grid_sample", dict(input=x, grid=grid * np.nan), {}, "grid")
    s.refuse("theta", "spatial_transformer", dict(input=x, theta=theta[..., :2]), dict(size=[3, 3]), "theta")


def attention_maps(s):
    for turn, heads, rollout in itertools.product(range(2 * s.scale), ["each", "mean", "max", "min"], BOTH):
        grid, prefix = s.ints(2, 4, 2), [1, 5, 0][turn % 3]
        tokens = prefix + grid[0] * grid[1]
        weights = np.exp(s.normal((3, 2, 3, tokens, tokens), scale=2))
        weights /= weights.sum(-1, keepdims=True)
        p = dict(grid=grid, query=s.ints(0, tokens - 1, 1)[0], layer=s.ints(-3, 2, 1)[0], heads=heads, rollout=rollout)
        s.expect("layers", "attention_map", dict(weights=weights), p, f32(sampling.attention_map(weights, **p)), "formula", (1e-5, 1e-7))
    weights = weights[0, :, :, :2]
    p = dict(grid=[2, 2], prefix=0, query=1)
    s.expect("cross", "attention_map", dict(weights=weights), p, f32(sampling.attention_map(weights[None], **p)), "formula")
    s.refuse("cross-rollout", "attention_map", dict(weights=weights), dict(p, rollout=True), "rollout")
    s.refuse("grid", "attention_map", dict(weights=weights), dict(grid=[9, 9]), "grid")
    s.refuse("query", "attention_map", dict(weights=weights), dict(p, query=2), "query")


def glue(s):
    for dtype in ("uint8", "float32", "int64"):
        x = ramp(2, 5, 6, 3, dtype=dtype)
        for index in [":,1:4,2:-1", "...,::-1", "1", "-1,::2,None,4:0:-3", ":,3:3", ":,-99:99"]:
            s.expect("slice", "slice", dict(input=x), dict(index=index), eval("x[%s]" % index), "NumPy")
        s.expect("transpose", "transpose", dict(input=x), dict(axes=[0, 3, 1, 2]), x.transpose(0, 3, 1, 2), "NumPy")
        s.expect("reshape", "reshape", dict(input=x), dict(shape=[2, -1, 3]), x.reshape(2, -1, 3), "NumPy")
        s.expect("pad", "pad", dict(input=x), dict(before=[0, 2, 0, 0], after=[0, 1, 3, 0], value=114), np.pad(x, [(0, 0), (2, 1), (0, 3), (0, 0)], constant_values=114),
                 "NumPy")
        mean, std = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
        s.expect("normalize", "normalize", dict(input=x), dict(divisor=255, mean=mean, std=std), f32((x / 255 - mean) / std), "formula", (1e-6, 1e-6))
    s.expect("one-for-all", "normalize", dict(input=f32(x)), dict(mean=[127.5], std=[127.5], layout="nchw"), f32(x / 127.5 - 1), "formula", (1e-6, 1e-6))
    v = f32([-3, -0.5, 0.5, 1.5, 2.5, 2.7, 254.5, 300, np.nan])
    s.expect("toward-zero", "cast", dict(input=v), dict(dtype="uint8"), np.uint8([0, 0, 0, 1, 2, 2, 254, 255, 0]), "formula")
    s.expect("nearest", "cast", dict(input=v), dict(dtype="uint8", rounding="nearest"), np.uint8([0, 0, 0, 2, 2, 3, 254, 255, 0]), "formula")
    s.expect("float16", "cast", dict(input=v), dict(dtype="float16"), v.astype("float16"), "NumPy")
    for op, p, culprit in [("slice", dict(index="2"), "index"), ("slice", dict(index="::0"), "index"), ("transpose", dict(axes=[0, 1, 1, 2]), "axes"),
                           ("reshape", dict(shape=[7, -1]), "shape"), ("pad", dict(before=[1], after=[1]), "before"),
                           ("normalize", dict(mean=[1, 2]), "mean"), ("normalize", dict(std=[0]), "std")]:
        s.refuse(culprit, op, dict(input=x), p, culprit)


def seeds(s):
    for op, dtype, turn in itertools.product(["stateless_random_uniform", "stateless_random_normal"], ["float32", "float64"], range(s.scale)):
        tolerance = (0, 0) if op.endswith("uniform") else (1e-5, 1e-5) if dtype == "float32" else (1e-11, 1e-12)
        for generator, shape in itertools.product(["torch", "numpy", "numpy_legacy", "jax"], [[5], [4, 4], [3, 11], [2, 1501]]):
            seed = int(s.rng.randint(2**32 if generator == "numpy_legacy" or shape != [3, 11] else 2**62))
            p = dict(shape=shape, seed=seed, generator=generator, dtype=dtype)
            agreed(s, generator, op, {}, p, libraries.draw(op, **p), generators.draw(op, **p), generator, tolerance)
        for shape, threads in [([3, 100], 270336), ([4600], 1024), ([2000], 768)] * (dtype == "float32"):
            p = dict(shape=shape, seed=int(s.rng.randint(2**62)), generator="torch_cuda", card_threads=threads)
            s.expect("torch_cuda", op, {}, p, generators.draw(op, **p), "formula", tolerance)
    s.expect("torch_cuda", op, {}, dict(shape=[8], seed=0, generator="torch_cuda"), f32([-0.9247, -0.4253, -2.6438, 0.1452, -0.1209, -0.5797, -0.6229, -0.3284]),
             "values that public notebooks print", (0, 6e-5))
    for p, culprit in [(dict(generator="torch", seed=[1, 2]), "seed"), (dict(generator="numpy_legacy", seed=2**32), "seed"), (dict(generator="numpy", seed=-1), "seed")]:
        s.refuse(culprit, op, {}, dict(p, shape=[4]), culprit)


if __name__ == "__main__":
    main({resize: "vision", resize_tf: "tf", roi_align: "vision", crop_and_resize: "tf", grids: "vision", attention_maps: "vision",
          glue: "vision", seeds: "vision"}, __doc__)
