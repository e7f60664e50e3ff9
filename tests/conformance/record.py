#!/usr/bin/env python3
"""Records conformance suites from the frameworks themselves.

    record.py OUT_DIR [--seed N] [--scale N]

Needs ../peers/install. Each suite is SUITE.json with its arrays in SUITE.npz. A case's `source`
says where its expected value came from; "formula" is NumPy applied to the definitions in docs/.
"""
import argparse
import itertools
import json
import os
import subprocess
import sys

import numpy as np

PEERS = os.environ.get("PEERS", os.path.expanduser("~/.cache/fovea-peers"))
CLOSE = {"float16": (1e-3, 1e-6), "float32": (1e-5, 1e-6), "float64": (1e-12, 1e-14)}


class Suite:
    def __init__(self, name, seed, scale):
        self.name, self.scale, self.rng = name, scale, np.random.RandomState(seed)
        self.cases, self.arrays, self.keys = [], {}, {}

    def store(self, value):
        value = np.array(value, order="C")
        key = self.keys.setdefault((value.dtype.str, value.shape, value.tobytes()), "a%d" % len(self.keys))
        self.arrays[key] = value
        return "%s.npz:%s" % (self.name, key)

    def case(self, label, op, params, **rest):
        self.cases.append(dict(name="%s/%03d-%s" % (self.name, len(self.cases), label), op=op, params=params, **rest))

    def expect(self, label, op, inputs, params, value, source, tolerance=(0, 0)):
        self.case(label, op, params, inputs={k: self.store(v) for k, v in inputs.items()},
                  expect=self.store(value), rtol=tolerance[0], atol=tolerance[1], source=source)

    def refuse(self, label, op, inputs, params, culprit):
        self.case(label, op, params, inputs={k: self.store(v) for k, v in inputs.items()}, refuse=culprit)

    def ints(self, low, high, count):
        return [int(v) for v in self.rng.randint(low, high + 1, count)]

    def normal(self, shape, dtype="float32", scale=1):
        return (self.rng.standard_normal(shape) * scale).astype(dtype)

    def seed(self):
        return self.ints(-2**31, 2**31 - 1, 2)

    def save(self, folder):
        with open(os.path.join(folder, self.name + ".json"), "w") as file:
            file.write('{"fovea_suite": 1, "cases": [\n%s\n]}\n' % ",\n".join(map(json.dumps, self.cases)))
        if self.arrays:
            np.savez_compressed(os.path.join(folder, self.name + ".npz"), **self.arrays)


def ramp(*shape, dtype="float32"):
    return (np.arange(np.prod(shape, dtype=int)) + 1).reshape(shape).astype(dtype)


def f32(value):
    return np.array(value, "float32")


def scatter(index, grad, shape):
    """Adds grad onto the flat positions in index, which counts from 1; 0 means no source."""
    total = np.zeros(np.prod(shape) + 1)
    np.add.at(total, index.astype(int).ravel(), grad.ravel())
    return total[1:].reshape(shape).astype(grad.dtype)


def tensorflow():
    import tensorflow as tf
    tf.config.threading.set_intra_op_parallelism_threads(1)
    return tf, "TensorFlow " + tf.__version__


def draw(op, shape, seed, dtype="float32"):
    tf, _ = tensorflow()
    raw = getattr(tf.raw_ops, op.title().replace("_", ""))
    return raw(shape=tf.constant(shape, tf.int64), seed=tf.constant(seed, tf.int64), dtype=dtype).numpy()


def crop(x, offsets, size, convention="tf1", normalized=True, centered=True, **_):
    """Zero-filled glimpses for any of the three forms of offsets."""
    if offsets.ndim == 3:
        return np.stack([crop(x, offsets[:, k], size, convention, normalized, centered) for k in range(offsets.shape[1])], 1)
    x = np.broadcast_to(x, (len(offsets),) + x.shape[1:])
    if convention == "ram":
        padded = np.pad(x, [(0, 0), (2 * size[0],) * 2, (2 * size[1],) * 2, (0, 0)])
        starts = (0.5 * ((offsets[:, ::-1] + 1) * f32(x.shape[1:3]))).astype(int) - np.array(size) // 2 + 2 * np.array(size)
        return np.stack([p[r:r + size[0], c:c + size[1]] for p, (r, c) in zip(padded, starts)])
    tf, _ = tensorflow()
    op = tf.raw_ops.ExtractGlimpse if convention == "tf1" else tf.raw_ops.ExtractGlimpseV2
    return op(input=f32(x), size=size, offsets=offsets, normalized=normalized, centered=centered,
              uniform_noise=False, noise="zero").numpy().astype(x.dtype)


def noisy_crop(x, offsets, p):
    out, inside = crop(x, offsets, **p), crop(np.ones_like(x), offsets, **p) > 0
    if p["noise"] == "zero":
        return out
    finite = np.where(np.isfinite(x), x, np.nan).astype("float64")
    axes = (1, 2, 3) if p["noise"] == "uniform" else (1, 2)
    stats = [f(finite, axes, keepdims=True) for f in (np.nanmin, np.nanmax, np.nanmean, np.nanstd)]
    lo, hi, mean, sigma = [v[:, None] if offsets.ndim == 3 else v for v in stats]
    if p["noise"] == "uniform":
        fill = lo + draw("stateless_random_uniform", out.shape, p["seed"]) * (hi - lo)
    else:
        fill = np.clip(mean + draw("stateless_random_normal", out.shape, p["seed"]) * sigma, lo, hi)
    return np.where(inside, out, (fill if x.dtype.kind == "f" else np.rint(fill)).astype(x.dtype))


def glimpse(s):
    _, source = tensorflow()
    op = "extract_glimpse"
    modes = list(itertools.product(["tf1", "tf2"], [True, False], [True, False]))
    for (convention, normalized, centered), turn in itertools.product(modes, range(5 * s.scale)):
        extent = s.ints(1, 30, 2)
        p = dict(size=s.ints(1, 34 if turn % 5 == 4 else 9, 2), convention=convention, normalized=normalized, centered=centered, noise="zero")
        offsets = s.rng.uniform(-1.3, 1.3, (12, 2)) * extent
        offsets[6:] = np.round(offsets[6:] * 2) / 2  # on the boundaries, where rounding decides
        offsets = f32(offsets / extent if normalized else offsets)
        x = ramp(12 if turn % 2 else 1, *extent, s.ints(1, 3, 1)[0])
        s.expect("window", op, dict(input=x, offsets=offsets), p, crop(x, offsets, **p), source)
    for label, n, size, offsets in [("truncation", 5, [3, 3], [[1, 1], [2, 1]]), ("corner-or-centre", 5, [1, 5], [[0, 0]])]:
        for convention in ("tf1", "tf2"):
            p = dict(size=size, convention=convention, normalized=False, centered=False, noise="zero")
            x = ramp(1, n, n, 1)
            s.expect(label, op, dict(input=x, offsets=f32(offsets)), p, crop(x, f32(offsets), **p), source)
    zero = dict(size=[4, 5], noise="zero")
    spots = lambda *shape: f32(s.rng.uniform(-1, 1, shape + (2,)))
    x = ramp(2, 6, 7, 3)
    for dtype in ("uint8", "uint16", "int32", "int64", "float16", "float64"):
        offsets = spots(2, 3)
        s.expect(dtype, op, dict(input=x.astype(dtype), offsets=offsets), zero, crop(x.astype(dtype), offsets, **zero), source)
    offsets = spots(2)
    out = crop(x, offsets, **zero)
    s.expect("nchw", op, dict(input=x.transpose(0, 3, 1, 2), offsets=offsets), dict(zero, layout="nchw"), out.transpose(0, 3, 1, 2), source)
    s.expect("chw", op, dict(input=x[0].transpose(2, 0, 1), offsets=offsets[:1]), dict(zero, layout="chw"), out[:1].transpose(0, 3, 1, 2), source)
    s.expect("hwc", op, dict(input=x[0], offsets=offsets[:1]), dict(zero, layout="hwc"), out[:1], source)
    s.expect("nhw", op, dict(input=x[..., 0], offsets=offsets), dict(zero, layout="nhw"), out[..., :1], source)
    s.expect("hw", op, dict(input=x[0, ..., 0], offsets=offsets[:1]), zero, out[:1, ..., :1], source)
    s.expect("float64-offsets", op, dict(input=x, offsets=offsets.astype("float64")), zero, out, source)
    s.expect("far-away", op, dict(input=x, offsets=f32([[1e30, 0], [0, -3e38]])), zero, 0 * out, "formula")
    s.expect("empty-batch", op, dict(input=x[:0], offsets=offsets[:0]), zero, out[:0], "formula")
    for noise, form, dtype in itertools.product(["uniform", "gaussian"] * s.scale, [(3,), (3, 2), (5,)], ["float32", "uint8"]):
        x = s.rng.uniform(0, 1, (1 if form == (5,) else 3, 9, 11, 3)) * [1, 0.5, 0.2] + [0, 0.3, 0.7]
        x = (x * s.rng.uniform(0.5, 1, (len(x), 1, 1, 1)) * (255 if dtype == "uint8" else 1)).astype(dtype)
        if dtype == "float32":
            x[0, 4, 5] = [np.nan, np.inf, -np.inf]
        p, offsets = dict(size=[7, 6], noise=noise, seed=s.seed()), spots(*form) * 1.3
        out, tolerance = noisy_crop(x, offsets, p), (0, 1) if dtype == "uint8" else (0, 1e-5)
        s.expect(noise, op, dict(input=x, offsets=offsets), p, out, source + " + formula", tolerance)
        if form == (3, 2):
            s.expect(noise + "-nchw", op, dict(input=np.moveaxis(x, -1, 1), offsets=offsets), dict(p, layout="nchw"),
                     np.moveaxis(out, -1, 2), source + " + formula", tolerance)
    x, offsets = f32(s.rng.uniform(0, 1, (1, 8, 8, 2))), f32([[-1, 0.9]])
    s.expect("defaults", op, dict(input=x, offsets=offsets), dict(size=[4, 4]),
             noisy_crop(x, offsets, dict(size=[4, 4], noise="uniform", seed=[0, 0])), source + " + formula", (0, 1e-5))
    for _ in range(4 * s.scale):
        x, offsets, p = ramp(1, *s.ints(9, 30, 2), 1), spots(16), dict(size=s.ints(2, 9, 2), convention="ram", noise="zero")
        s.expect("ram", op, dict(input=x, offsets=offsets), p, crop(x, offsets, **p), "formula")
    good = dict(input=ramp(2, 6, 7, 3), offsets=spots(2))
    for label, inputs, params, culprit in [
            ("rank-5", dict(input=ramp(2, 1, 6, 7, 3)), {}, "input"), ("rank-3", dict(input=ramp(2, 6, 7)), {}, "layout"),
            ("batch", dict(offsets=spots(3)), {}, "offsets"), ("triples", dict(offsets=ramp(2, 3)), {}, "offsets"),
            ("nan", dict(offsets=f32([[0, 0], [np.nan, 0]])), {}, "offsets"), ("negative", {}, dict(size=[-1, 3]), "size"),
            ("three-sizes", {}, dict(size=[3, 3, 3]), "size"), ("huge", {}, dict(size=[2**31 - 1] * 2), "size"),
            ("pink", {}, dict(noise="pink"), "noise"), ("ram-pixels", {}, dict(convention="ram", normalized=False), "ram")]:
        s.refuse(label, op, dict(good, **inputs), dict(zero, **params), culprit)


def attention(s):
    _, source = tensorflow()
    for convention, (batch, form) in itertools.product(["tf1", "tf2", "ram"] * s.scale, [(3, (3,)), (1, (6,)), (2, (2, 4))]):
        x, offsets = ramp(batch, *s.ints(5, 12, 2), 2), f32(s.rng.uniform(-1, 1, form + (2,)))
        p = dict(size=s.ints(2, 7, 2), convention=convention)
        index = crop(x, offsets, **p)
        grad = s.normal(index.shape)
        s.expect("grad", "extract_glimpse_grad", dict(input=x, offsets=offsets, grad=grad), p, scatter(index, grad, x.shape), "formula", CLOSE["float32"])
    s.refuse("grad-shape", "extract_glimpse_grad", dict(input=x, offsets=offsets, grad=grad[..., :1]), p, "grad")
    for convention, noise, form in itertools.product(["tf1", "ram"] * s.scale, ["zero", "uniform"], [(2,), (2, 3)]):
        x, offsets = f32(s.rng.uniform(0, 1, (2, 20, 24, 2))), f32(s.rng.uniform(-1, 1, form + (2,)))
        (h, w), seed, levels = s.ints(2, 5, 2), s.seed(), []
        p = dict(size=[h, w], convention=convention, noise=noise, seed=seed, scales=3)
        for i in range(3):
            wide = noisy_crop(x, offsets, dict(p, size=[h << i, w << i], seed=[seed[0], seed[1] + i]))
            levels.append(wide.reshape(form + (h, 1 << i, w, 1 << i, 2)).mean((-4, -2)))
        s.expect("retina", "retina", dict(input=x, offsets=offsets), p, np.stack(levels, -4), "formula", (0, 1e-5))
    s.refuse("no-scales", "retina", dict(input=x, offsets=offsets), dict(p, scales=0), "scales")


def reads_past_end(dims, shape):
    q = shape.index(-1)
    out = [n if n > 0 else int(np.prod(dims) // -np.prod(shape)) for n in shape]
    g = [-(-a // b) for a, b in zip(out, dims)]
    index = np.indices(out)
    h = [index[i] // g[i] for i in range(len(dims))]
    h[q] = out[q] * sum(int(np.prod(g[:i])) * (index[i] % g[i]) for i in range(len(dims)) if i != q) + index[q]
    return sum(h[i] * int(np.prod(dims[i + 1:])) for i in range(len(dims))).max() >= np.prod(dims)


def resample(s):
    import tensorflow as tf
    from tensorflow.contrib.periodic_resample import periodic_resample
    op, session, source = "periodic_resample", tf.Session(), "TensorFlow " + tf.__version__
    shapes = [([3, 4], [6, -1]), ([3, 4], [5, -1]), ([3, 4], [4, -1]), ([2, 2, 4], [4, 4, -1]), ([2, 2, 4], [3, 3, -1]),
              ([1, 3, 5, 48], [1, 12, 20, -1]), ([7], [-1]), ([2, 1, 6], [3, 4, -1]), ([8, 3], [-1, 4])]
    while len(shapes) < 60 * s.scale:
        rank = s.ints(2, 5, 1)[0]
        dims, q, factors = s.ints(1, 3, rank), s.ints(0, rank - 1, 1)[0], s.ints(1, 3 if rank < 5 else 2, rank)
        factors[q] = 1
        shape = [d * f - (s.ints(0, d - 1, 1)[0] if f > 1 and len(shapes) % 2 else 0) for d, f in zip(dims, factors)]
        dims[q], shape[q] = dims[q] * int(np.prod(factors)) + (len(shapes) % 3 == 0), -1
        shapes.append((dims, shape))
    for i, (dims, shape) in enumerate(shapes):
        x = ramp(*dims, dtype=["float32", "float64", "int32", "int64"][i % 4])
        if reads_past_end(dims, shape):
            s.refuse("past-the-end", op, dict(values=x), dict(shape=shape), "shape")
            continue
        out = session.run(periodic_resample(x, [None if n < 0 else n for n in shape]))
        s.expect("shuffle", op, dict(values=x), dict(shape=shape), out, source)
        if i < 5 or i % 5 == 0:
            grad = s.normal(out.shape)
            s.expect("grad", op + "_grad", dict(values=x, grad=grad), dict(shape=shape), scatter(out, grad, dims), "formula", CLOSE["float32"])
    s.expect("uint8", op, dict(values=ramp(3, 4, dtype="uint8")), dict(shape=[6, -1]), ramp(6, 2, dtype="uint8"), "formula")
    for label, shape in [("none-free", [6, 2]), ("two-free", [-1, -1]), ("shrinks", [2, -1]), ("too-big", [13, -1]), ("rank", [6, 1, -1])]:
        s.refuse(label, op, dict(values=ramp(3, 4)), dict(shape=shape), "shape")


def random(s):
    _, source = tensorflow()
    seeds = [[0, 0], [1, 2], [-1, 2], [2**63 - 1, -2**63], [2**53 + 1, 2**32]] + [s.seed() for _ in range(s.scale)]
    for op, dtype in itertools.product(["stateless_random_uniform", "stateless_random_normal", "stateless_truncated_normal"], CLOSE):
        tolerance = (0, 0) if "uniform" in op else {"float16": (1e-3, 4e-6), "float32": (0, 4e-6), "float64": (0, 1e-13)}[dtype]
        for seed, shape in zip(seeds, itertools.cycle([[], [2, 2], [7], [5, 13], [2, 3, 43], [2001 * s.scale**3]])):
            s.expect(dtype, op, {}, dict(shape=shape, seed=seed, dtype=dtype), draw(op, shape, seed, dtype), source, tolerance)
        if dtype == "float32":
            s.expect("empty", op, {}, dict(shape=[3, 0]), draw(op, [3, 0], [0, 0]), source)
            s.expect("defaults", op, {}, dict(shape=[7]), draw(op, [7], [0, 0]), source, tolerance)
            for label, params, culprit in [("one-seed", dict(seed=[1]), "seed"), ("negative", dict(shape=[-2]), "shape"),
                                           ("overflow", dict(shape=[2**32] * 2), "shape"), ("integers", dict(dtype="int32"), "dtype")]:
                s.refuse(label, op, {}, dict(dict(shape=[3]), **params), culprit)


def multinomial(s):
    tf, source = tensorflow()
    op = "stateless_multinomial"

    def add(label, logits, samples, seed, dtype="int64"):
        out = tf.raw_ops.StatelessMultinomial(logits=logits if logits.dtype.kind == "f" else f32(logits), num_samples=samples,
                                              seed=tf.constant(seed, tf.int64), output_dtype=dtype).numpy()
        s.expect(label, op, dict(logits=logits), dict(num_samples=samples, seed=seed, output_dtype=dtype), out, source + ", one thread")

    for dtype, output in itertools.product(list(CLOSE) * 2 * s.scale, ["int64", "int32"]):
        logits = s.normal((s.ints(1, 9, 1)[0], s.ints(1, 70, 1)[0]), dtype, 3)
        logits[:, 1::3] = -np.inf
        add(dtype, logits, s.ints(1, 33, 1)[0], s.seed(), output)
    coin = f32(np.log([[0.5, 0.5]]))
    add("coin", coin, 10, [7, 17])
    add("large-logits", f32([[1000] * 5, [-1000] * 5]), 20, [1, 2])
    add("many-rows", np.zeros((64, 1000), "float32"), 201, [1, 2], "int32")
    add("integer-logits", np.array([[0, 1, 2]], "int32"), 20, [1, 2])
    add("no-samples", coin, 0, [1, 2])
    s.expect("gumbel-coin", op, dict(logits=coin), dict(num_samples=10, seed=[7, 17], algorithm="gumbel"),
             np.array([[0, 0, 0, 1, 0, 1, 0, 1, 1, 1]]), "TensorFlow on a GPU, as reported in tensorflow/tensorflow#58450")
    for _ in range(3 * s.scale):
        logits, seed = s.normal((3, 11)), s.seed()
        scores = logits[:, None] - np.log(-np.log(draw("stateless_random_uniform", [3, 9, 11], seed) + 2e-30))
        s.expect("gumbel", op, dict(logits=logits), dict(num_samples=9, seed=seed, algorithm="gumbel"), scores.argmax(-1), "formula")
    for label, logits in [("all-masked", [[0, 0], [-np.inf] * 2]), ("nan", [[np.nan, 0]]), ("inf", [[np.inf, 0]]), ("rank-1", [0, 0]), ("no-classes", [[]])]:
        s.refuse(label, op, dict(logits=f32(logits)), dict(num_samples=2), "logits")
    s.refuse("negative", op, dict(logits=coin), dict(num_samples=-1), "num_samples")


def nn(s):
    tf, source = tensorflow()
    raw = tf.raw_ops
    for beta, channels in itertools.product([0.5, 0.75, 1.0, 1.3] * s.scale, [1, 5, 33, 96]):
        x, g = s.normal((2, 1, 2, channels), scale=3), s.normal((2, 1, 2, channels))
        p = dict(depth_radius=s.ints(0, 6, 1)[0], bias=1.5, alpha=[1e-4, 0.25][channels % 2], beta=beta)
        y = raw.LRN(input=x, **p).numpy()
        s.expect("lrn", "lrn", dict(input=x), p, y, source, CLOSE["float32"])
        inputs = dict(input_grads=g, input_image=x, output_image=y)
        s.expect("lrn-grad", "lrn_grad", inputs, p, raw.LRNGrad(**inputs, **p).numpy(), source, (1e-5, 4e-6))
    s.expect("lrn-defaults", "lrn", dict(input=x), {}, raw.LRN(input=x).numpy(), source, CLOSE["float32"])
    s.refuse("lrn-grad-shapes", "lrn_grad", dict(inputs, output_image=y[:1]), {}, "output_image")
    s.refuse("lrn-radius", "lrn", dict(input=x), dict(depth_radius=-1), "depth_radius")
    s.refuse("lrn-size-with-tf", "lrn", dict(input=x), dict(size=5), "size")
    for dtype, classes in itertools.product(list(CLOSE) * s.scale, [1, 10, 33, 517]):
        x, g = s.normal((3, classes), dtype, 4), s.normal((3, classes), dtype)
        rtol, atol = CLOSE[dtype]
        wide = lambda v: v.astype("float64" if dtype == "float64" else "float32")
        for op, out in [("softmax", raw.Softmax(logits=wide(x))), ("log_softmax", raw.LogSoftmax(logits=wide(x)))]:
            s.expect(op, op, dict(logits=x), {}, out.numpy().astype(dtype), source, (rtol, atol * (10 if op == "log_softmax" else 1)))
        s.expect("softsign", "softsign", dict(features=x), {}, raw.Softsign(features=wide(x)).numpy().astype(dtype), source, CLOSE[dtype])
        s.expect("softsign-grad", "softsign_grad", dict(gradients=g, features=x), {},
                 raw.SoftsignGrad(gradients=wide(g), features=wide(x)).numpy().astype(dtype), source, CLOSE[dtype])
        s.expect("l2-loss", "l2_loss", dict(t=x), {}, raw.L2Loss(t=wide(x)).numpy().astype(dtype), source, CLOSE[dtype])
    x = f32([0, -0.0, 2.55e7, -3e38, 1e-40])
    s.expect("softsign-extremes", "softsign", dict(features=x), {}, x / (1 + abs(x)), "formula", (2e-7, 1e-37))
    s.expect("l2-loss-long", "l2_loss", dict(t=np.full(3000000, 0.1, "float32")), {}, f32(1.5e6 * float(f32(0.1))**2), "formula", (1e-6, 0))
    s.expect("l2-loss-empty", "l2_loss", dict(t=x[:0]), {}, f32(0), "formula")
    s.expect("l2-loss-uint8", "l2_loss", dict(t=np.array([200, 100], "uint8")), {}, f32(25000), "formula")
    s.refuse("softmax-needs-axis", "softmax", dict(logits=ramp(2, 3, 4)), {}, "axis")
    s.refuse("softmax-axis", "softmax", dict(logits=ramp(2, 3)), dict(axis=2), "axis")
    s.refuse("softsign-grad-shapes", "softsign_grad", dict(gradients=ramp(2, 3), features=ramp(3, 2)), {}, "features")


def porting(s):
    import torch
    from torch.nn import functional as F
    source, last = "PyTorch " + torch.__version__, lambda v: np.moveaxis(v, 1, -1)

    def apply(function, x, g):
        """The function's value and gradient, worked in float64."""
        t = torch.tensor(x, dtype=torch.float64, requires_grad=True)
        y = function(t)
        return [v.detach().numpy().astype(x.dtype) for v in (y, torch.autograd.grad(y, t, torch.tensor(g).double())[0])]

    for r, channels in itertools.product([1, 2, 3, 4] * s.scale, [1, 3]):
        x = ramp(2, channels * r * r, *s.ints(1, 4, 2))
        crd = F.pixel_shuffle(torch.tensor(x), r).numpy()
        as_dcr = x.reshape(2, channels, r * r, *x.shape[2:]).swapaxes(1, 2).reshape(x.shape)
        for deep, flat, p in [(x, crd, dict(order="crd", layout="nchw")), (last(x), last(crd), dict(order="crd")),
                              (as_dcr, crd, dict(layout="nchw")), (last(as_dcr), last(crd), {})]:
            s.expect("shuffle", "depth_to_space", dict(input=deep), dict(p, block_size=r), flat, source)
            if channels == 3:
                s.expect("unshuffle", "space_to_depth", dict(input=flat), dict(p, block_size=r), deep, source)
    s.refuse("channels", "depth_to_space", dict(input=ramp(1, 2, 2, 6)), dict(block_size=2), "block_size")
    s.refuse("extent", "space_to_depth", dict(input=ramp(1, 3, 4, 1)), dict(block_size=2), "block_size")
    for size, convention, dtype in itertools.product([2, 3, 4, 5] * s.scale, ["torch", "onnx"], ["float32", "float64"]):
        x, g = s.normal((2, 7, 2, 3), dtype, 3), s.normal((2, 7, 2, 3), dtype)
        mirror = lambda t: t.flip(1) if convention == "onnx" else t
        y, dx = apply(lambda t: mirror(F.local_response_norm(mirror(t), size, 0.25, 0.75, 2.0)), x, g)
        p = dict(convention=convention, size=size, alpha=0.25, beta=0.75, bias=2.0, layout="nchw")
        s.expect("lrn", "lrn", dict(input=x), p, y, source, CLOSE[dtype])
        s.expect("lrn-grad", "lrn_grad", dict(input_grads=g, input_image=x), p, dx, source, CLOSE[dtype])
    s.expect("lrn-torch-defaults", "lrn", dict(input=x * 30), dict(convention="torch", size=3),
             apply(lambda t: F.local_response_norm(t, 3), x * 30, g)[0], source, CLOSE["float32"])
    x = np.full((1, 512, 1, 1), 0.01, "float32")
    x[0, 0] = 1e4
    s.expect("lrn-cancellation", "lrn", dict(input=last(x)), dict(depth_radius=1, bias=1e-6),
             last(apply(lambda t: F.local_response_norm(t, 3, 3.0, 0.5, 1e-6), x, x)[0]), source, CLOSE["float32"])
    for op, axis in itertools.product(["softmax", "log_softmax"] * s.scale, [0, 1, -2, -1]):
        x, g = s.normal((2, 19, 3, 5), scale=3), s.normal((2, 19, 3, 5))
        y, dx = apply(lambda t: getattr(F, op)(t, axis), x, g)
        s.expect(op, op, dict(logits=x), dict(axis=axis), y, source, CLOSE["float32"])
        s.expect(op + "-grad", op + "_grad", dict(logits=x, grad=g), dict(axis=axis), dx, source, (1e-5, 4e-6))
    x = np.zeros((5, 40), "float32")
    x[0, 3], x[1, 39], x[2], x[3, 1:], x[4] = np.nan, np.inf, -np.inf, -np.inf, 3e38
    half = np.zeros((1, 4096), "float16")
    for op in ("softmax", "log_softmax"):
        s.expect(op + "-not-finite", op, dict(logits=x), {}, getattr(F, op)(torch.tensor(x), -1).numpy(), source, (1e-5, 0))
        s.expect(op + "-half-sum", op, dict(logits=half), {}, apply(lambda t: getattr(F, op)(t, -1), half, half)[0], source, CLOSE["float16"])


def corners(s):
    """Inputs on which a plausible shortcut gives a wrong answer."""
    tf, source = tensorflow()
    raw, op = tf.raw_ops, "extract_glimpse"
    modes = [("tf1", True), ("tf1", False), ("tf2", True), ("tf2", False), ("ram", True)]
    for (convention, centered), (n, g) in itertools.product(modes, [(28, 8), (37, 5), (100, 7)]):
        pixels = np.arange(-6, 2 * n + 7) / 2
        o = f32(2 * pixels / n - 1 if centered else pixels / n)
        o = np.concatenate([np.nextafter(o, f32(-9)), o, np.nextafter(o, f32(9))])
        x, offsets = ramp(1, n, n, 1, dtype="uint16"), np.stack([o, 0 * o], 1)
        p = dict(size=[g, g], convention=convention, centered=centered, noise="zero")
        s.expect("every-boundary", op, dict(input=x, offsets=offsets), p, crop(x, offsets, **p), "formula" if convention == "ram" else source)
    x, o = ramp(1, 10, 10, 1), np.array([[3 - 1e-9, 4 - 1e-9]])
    p = dict(size=[2, 2], convention="tf2", normalized=False, centered=False, noise="zero")
    s.expect("offsets-round-to-float32", op, dict(input=x, offsets=o), p, crop(x, f32(o), **p), source)
    o, p = f32([[-1, 1]]), dict(size=[4, 4], noise="zero")
    index = crop(x, o, **p).astype("int64")
    s.expect("one-pair", op, dict(input=x, offsets=o[0]), p, f32(index), "formula")
    s.expect("ram-fills-zero", op, dict(input=x, offsets=o), dict(size=[4, 4], convention="ram"), crop(x, o, [4, 4], "ram"), "formula")
    s.expect("bool", op, dict(input=x % 3 == 1, offsets=o), p, index % 3 == 1, "formula")
    for dtype, base in [("int64", 2**60), ("uint32", 2**31), ("int8", -101)]:
        s.expect(dtype + "-bits", op, dict(input=(x.astype("int64") + base).astype(dtype), offsets=o), p,
                 np.where(index, index + base, 0).astype(dtype), "formula")
    top = np.full((1, 4, 4, 1), 2**31 - 1, "int32")
    s.expect("fill-saturates", op, dict(input=top, offsets=o), dict(size=[4, 4]), top, "formula")
    x, p = f32(1000 + s.rng.uniform(0, 1, (1, 32, 32, 1))), dict(size=[8, 8], noise="gaussian", seed=[1, 2])
    s.expect("sigma-under-large-mean", op, dict(input=x, offsets=o), p, noisy_crop(x, o, p), "formula", (0, 2e-3))
    x, p = (ramp(1, 8, 8, 1) % 4).astype("uint8"), dict(size=[8, 8], noise="uniform", seed=[1, 2])
    s.expect("fill-rounds", op, dict(input=x, offsets=o), p, noisy_crop(x, o, p), "formula")
    x, p = (ramp(1, 8, 8, 3) % 4).astype("uint8"), dict(p, size=[4, 4])
    levels = np.stack([noisy_crop(f32(x), o, dict(p, size=[4 << i] * 2, seed=[1, 2 + i])).reshape(1, 4, 1 << i, 4, 1 << i, 3).mean((2, 4))
                       for i in range(3)], 1)
    s.expect("retina-uint8", "retina", dict(input=x, offsets=o), p, levels, "formula", (0, 1e-5))
    s.expect("retina-nchw", "retina", dict(input=np.moveaxis(x, -1, 1), offsets=o), dict(p, layout="nchw"), np.moveaxis(levels, -1, 2), "formula", (0, 1e-5))
    grad = s.normal((1, 4, 4, 3))
    s.expect("grad-nchw", op + "_grad", dict(input=np.moveaxis(x, -1, 1), offsets=o, grad=np.moveaxis(grad, -1, 1)), dict(p, layout="nchw"),
             np.moveaxis(scatter(crop(ramp(*x.shape), o, [4, 4]), grad, x.shape), -1, 1), "formula")
    s.expect("grad-float16", op + "_grad", dict(input=ramp(1, 2, 2, 1), offsets=np.zeros((3000, 2), "float32"), grad=np.ones((3000, 2, 2, 1), "float16")),
             dict(size=[2, 2]), np.full((1, 2, 2, 1), 3000, "float16"), "formula")
    for label, name, seed in [("negative-seeds", "stateless_random_uniform", [-1, -2]), ("uniform-is-zero", "stateless_random_normal", [1056968, 0]),
                              ("just-outside", "stateless_truncated_normal", [10845086, 0]), ("just-inside", "stateless_truncated_normal", [5946610, 0])]:
        s.expect(label, name, {}, dict(shape=[8], seed=seed), draw(name, [8], seed), source, (0, 4e-6))
    s.expect("rounds-to-2", name, {}, dict(shape=[8], seed=[30336, 0], dtype="float16"), draw(name, [8], [30336, 0], "float16"), source, (1e-3, 4e-6))
    x = np.full((1, 50000), -17, "float32")
    x[0, 0] = 0
    s.expect("long-tail", "stateless_multinomial", dict(logits=x), dict(num_samples=4000, seed=[1, 2]),
             raw.StatelessMultinomial(logits=x, num_samples=4000, seed=tf.constant([1, 2], tf.int64)).numpy(), source + ", one thread")
    x = f32([[-1000, -1001, -1002], [0, -200, -1e4]])
    s.expect("all-negative", "softmax", dict(logits=x), {}, raw.Softmax(logits=x).numpy(), source, CLOSE["float32"])
    s.expect("wide-gap", "log_softmax", dict(logits=x), {}, raw.LogSoftmax(logits=x).numpy(), source, CLOSE["float32"])
    x = s.normal((1, 1, 2, 16), "float16", 300)
    s.expect("squares-pass-float16", "lrn", dict(input=x), {}, raw.LRN(input=f32(x)).numpy().astype("float16"), source, CLOSE["float16"])
    x = np.full((1, 1, 1, 16), 0.01, "float32")
    x[..., 0] = 1e8
    s.expect("cancellation", "lrn", dict(input=x), dict(depth_radius=1, bias=1e-6),
             f32(x / np.sqrt(1e-6 + np.convolve(x.ravel().astype(float)**2, [1, 1, 1], "same"))), "formula", CLOSE["float32"])
    inputs = {k: s.normal((1, 1, 2, 8)) for k in ("input_grads", "input_image", "output_image")}
    s.expect("uses-given-output", "lrn_grad", inputs, {}, raw.LRNGrad(**inputs).numpy(), source, (1e-5, 4e-6))
    g, x = s.normal(9, "float16"), s.normal(9, "float64")
    s.expect("widest-type", "softsign_grad", dict(gradients=g, features=x), {}, g / (1 + abs(x))**2, "formula", CLOSE["float64"])


def large(s):
    """Enough work to be split between threads; the values repeat, so that the file stays small."""
    tf, source = tensorflow()
    repeated = lambda *shape: np.resize(s.normal(7 * shape[-1]), shape)
    x = repeated(3, 97, 101, 19)
    s.expect("lrn", "lrn", dict(input=x), {}, tf.raw_ops.LRN(input=x).numpy(), source, CLOSE["float32"])
    s.expect("softmax", "softmax", dict(logits=x), dict(axis=-1), tf.nn.softmax(x).numpy(), source, CLOSE["float32"])
    s.expect("softsign", "softsign", dict(features=x), {}, tf.nn.softsign(x).numpy(), source, CLOSE["float32"])
    x = repeated(3, 97, 101, 12)
    s.expect("shuffle", "depth_to_space", dict(input=x), dict(block_size=2), tf.nn.depth_to_space(x, 2).numpy(), source)
    offsets, p = f32(s.rng.uniform(-1, 1, (3, 9, 2))), dict(size=[40, 41], noise="zero")
    s.expect("glimpses", "extract_glimpse", dict(input=x, offsets=offsets), p, crop(x, offsets, **p), source)
    p = dict(shape=[150001], seed=s.seed(), dtype="float16")
    s.expect("draws", "stateless_truncated_normal", {}, p, draw("stateless_truncated_normal", **p), source, (1e-3, 4e-6))


def shapes(s):
    for op, given, params, result in [
            ("extract_glimpse", dict(input="?,28,28,3", offsets="32,?"), dict(size=[8, 6]), "[32,8,6,3]"),
            ("extract_glimpse", dict(input="8,?,?,?", offsets="?,2"), dict(size=["?", "?"]), "[8,?,?,?]"),
            ("extract_glimpse", dict(input="*", offsets="?,2"), dict(size=[8, 6]), "[?,8,6,?]"),
            ("extract_glimpse", dict(input="?,9,9,1", offsets="4,6,2"), dict(size=[3, 3]), "[4,6,3,3,1]"),
            ("extract_glimpse", dict(input="8,9,9,1", offsets="4,2"), dict(size=[3, 3]), "offsets"),
            ("extract_glimpse", dict(input="?,?,?,?,?", offsets="?,2"), dict(size=[3, 3]), "input"),
            ("periodic_resample", dict(values="3,4"), dict(shape=[6, "None"]), "[6,2]"),
            ("periodic_resample", dict(values="?,4"), dict(shape=[6, -1]), "[6,?]"),
            ("periodic_resample", dict(values="*"), dict(shape=[-1, 5, 5]), "[?,5,5]"),
            ("stateless_random_normal", {}, dict(shape=[2, "?"]), "[2,?]"),
            ("stateless_random_uniform", {}, dict(shape=[2], seed=[1, 2, 3]), "seed"),
            ("stateless_multinomial", dict(logits="?,10"), dict(num_samples=5), "[?,5]"),
            ("stateless_multinomial", dict(logits="*"), dict(num_samples="?"), "[?,?]"),
            ("stateless_multinomial", dict(logits="2,3,4"), dict(num_samples=5), "logits"),
            ("lrn", dict(input="*"), {}, "[?,?,?,?]"),
            ("lrn", dict(input="1,2,3,4,5"), {}, "input"),
            ("lrn_grad", dict(input_grads="2,?,?,?", input_image="?,5,?,3", output_image="?,?,7,?"), {}, "[2,5,7,3]"),
            ("lrn_grad", dict(input_grads="2,?,?,?", input_image="*", output_image="3,?,?,?"), {}, "output_image"),
            ("softmax", dict(logits="*"), {}, "[?,?]"),
            ("log_softmax", dict(logits="?,10"), {}, "[?,10]"),
            ("softmax", dict(logits="*"), dict(axis=-1), "*"),
            ("softsign_grad", dict(gradients="?,3", features="2,?"), {}, "[2,3]"),
            ("softsign_grad", dict(gradients="*", features="*"), {}, "*"),
            ("softsign_grad", dict(gradients="2,3", features="2,3,1"), {}, "features"),
            ("l2_loss", dict(t="*"), {}, "[]")]:
        s.case(op, op, params, shapes=given, **{"expect_shape" if result[0] in "[*" else "refuse": result})


def main(suites, usage):
    """`suites` maps each function that fills a suite to the peer that runs it."""
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--here", help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.makedirs(args.folder, exist_ok=True)
    for fill, peer in suites.items():
        if not args.here:
            python = os.path.join(PEERS, peer, "bin", "python")
            done = subprocess.run([python, "-B", "-W", "ignore"] + sys.argv + ["--here", fill.__name__], capture_output=True, text=True)
            print(done.stdout.splitlines()[-1] if done.returncode == 0 else sys.exit(done.stderr[-2000:]))
        elif args.here == fill.__name__:
            suite = Suite(fill.__name__, args.seed, args.scale)
            fill(suite)
            suite.save(args.folder)
            print("%s: %d cases" % (suite.name, len(suite.cases)))


if __name__ == "__main__":
    main({glimpse: "tf", attention: "tf", resample: "tf114", random: "tf", multinomial: "tf", nn: "tf",
          porting: "torch", corners: "tf", large: "tf", shapes: "tf"}, __doc__)
