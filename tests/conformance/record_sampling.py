#!/usr/bin/env python3
"""Records the suites of the newer ops from the real libraries.

    record_sampling.py OUT_DIR [--seed N] [--scale N]

Needs ../peers/install. Every forward case is also held against models/, so the two cannot drift apart.
"""
import itertools

import numpy as np

import libraries
from check import difference
from models import resize as resize_model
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


if __name__ == "__main__":
    main({resize: "vision", resize_tf: "tf",
          glue: "vision"}, __doc__)
