#!/usr/bin/env python3
"""Times the Python package: its import, tiny ops, and large ones beside `fovea bench`.

    PYTHONPATH=build/release/python /usr/bin/python3 tests/bench/python_bench.py
"""
import json
import statistics
import subprocess
import sys
import tempfile
import timeit

import numpy as np

from fovea import ops


def output_of(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True).stdout


def median_seconds(call, number, repeat):
    return statistics.median(timeit.repeat(call, number=number, repeat=repeat)) / number


def main():
    first_call = "import numpy, time; t = time.perf_counter(); import fovea; fovea.ops.softsign([0.0]); print(time.perf_counter() - t)"
    print("import and first op   %8.1f ms" % (1e3 * statistics.median(float(output_of("-c", first_call)) for _ in range(9))))
    random = np.random.default_rng(0)
    row, image, offsets = (random.random(shape, "float32") for shape in ((1, 10), (1, 8, 8, 1), (1, 2)))
    tiny = {"softmax": lambda: ops.softmax(row), "l2_loss": lambda: ops.l2_loss(row), "resize": lambda: ops.resize(image, size=(4, 4)),
            "extract_glimpse": lambda: ops.extract_glimpse(image, offsets, size=(2, 2))}
    for name, call in tiny.items():
        print("tiny %-16s %8.1f µs" % (name, 1e6 * median_seconds(call, 2000, 9)))
    large = {"softmax": ("logits", (4096, 1000), {}), "resize": ("input", (8, 512, 512, 3), {"size": "224,224"})}
    for name, (first, shape, parameters) in large.items():
        x = random.random(shape, "float32")
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, x)
            flags = ["--%s=%s" % flag for flag in {first: file.name, **parameters}.items()]
            command = json.loads(output_of("-m", "fovea", "bench", name, *flags, "--json"))["median_ms"]
        own = 1e3 * median_seconds(lambda: getattr(ops, name)(x, **parameters), 1, 201)
        print("large %-15s %8.3f ms, and fovea bench %.3f ms" % (name, own, command))


if __name__ == "__main__":
    main()
