#!/usr/bin/env python3
"""Times the kinds of work that untuned.py draws on the GPU, in larger batches, beside PyTorch there and a plain copy.

    untuned_cuda.py [--seed N] [--each N] [NAME_PREFIX ...]

Both sides are timed with device events, with their inputs on the card. It exits 1 if a result is far from the CPU's.
"""
import random
import statistics
import sys

import torch

import untuned
from fovea import _calls, _values

untuned.IMAGES = [(8, 719, 1283, 3), (16, 1001, 1499, 1), (131101, 13, 11, 1), (24007, 17, 19, 3), (67, 57, 83, 67), (521, 131, 97, 3), (47, 29, 31, 515),
                  (1, 211, 223, 3)]
untuned.ROWS = [((1, 24000007), -1), ((650021, 37), -1), ((8000009, 3), -1), ((24007, 1013), -1), ((479, 50257), -1), ((5009, 5011), 0), ((3400003, 7), 0),
                ((173, 331, 419), 1), ((730011, 11, 3), 1), ((197, 197), -1)]
untuned.LENGTHS = [100003, 30000017, 30000017]
untuned.BOX_COUNTS = [100, 2000]
untuned.DRAW_COUNTS = [100003, 30000017, 30000017]
untuned.LOGITS = [(1, 50257), (2000011, 5), (6001, 3001), (256, 128256)]
del untuned.FAMILIES[untuned.opencv_resizes], untuned.FAMILIES[untuned.preprocessing]


class Recorder:
    """Stands in for `fovea.ops`, and keeps the last call."""

    def __getattr__(self, name):
        def call(*inputs, **parameters):
            self.caller = _calls.caller(name)
            inputs, self.arguments = self.caller.bind(inputs, parameters)
            self.operands = _calls.operands(inputs)
            return _values.like(torch.empty(0), self.caller.op.run(self.operands, self.arguments))
        return call

    def on_card(self):
        return _values.like(torch.empty(0), self.caller.op.run(self.operands, dict(self.arguments, backend="cuda")))

    def median_ms(self):
        return self.caller.op.median_ms(self.operands, dict(self.arguments, backend="cuda"), 0.01)


def median_ms(call):
    times = []
    while len(times) < 3 or len(times) < 20 and sum(times) < 20:
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return statistics.median(times[1:])


def is_near(got, want):
    """Rough, since `fovea bench --check` and the tests hold each op to its own tolerance."""
    if not want.is_floating_point():
        return (got != want).float().mean() < 1e-3
    slack = max(2e-5, 2 * torch.finfo(want.dtype).eps) * float(want.nan_to_num(0, 0, 0).abs().max())
    return torch.allclose(got.double(), want.double(), 0, slack)


def measure(family, name, seed):
    torch.manual_seed(0)
    (x, *details), own, peer = family(name, random.Random(seed).choice)
    result = own()
    try:
        peer and peer()
    except NotImplementedError:  # PyTorch resizes no uint8 on a GPU.
        peer = None
    label = untuned.label_of(name, x, details) + ("" if is_near(untuned.ops.on_card(), result) else " DIFFERS")
    source, target = (torch.empty((x.nbytes + result.nbytes) // 2, dtype=torch.uint8) for _ in range(2))
    return label, untuned.ops.median_ms(), median_ms(peer) if peer else None, median_ms(lambda: target.copy_(source))


torch.set_default_device("cuda")
untuned.ops = Recorder()

if __name__ == "__main__":
    rows = [measure(*draw) for draw in untuned.chosen_draws(untuned.options().parse_args())]
    untuned.print_table(rows)
    sys.exit(any(label.endswith("DIFFERS") for label, *_ in rows))
