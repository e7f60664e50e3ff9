#!/usr/bin/env python3
"""Times `fovea info`, `convert` and `diff` on each format, at a usual size and at ten times that, beside Python's readers.

    files_bench.py [--fovea PROGRAM] [FORMAT ...]

It needs NumPy, Pillow, safetensors and PyTorch. Fovea's times include starting the program, and Python's do not.
Both sides wait until what they write is on the disk.
"""
import argparse
import os
import subprocess
import tempfile
import time

import numpy as np
import safetensors.numpy
import torch
from PIL import Image


def numbers(scale):
    return np.random.default_rng(0).standard_normal((2500 * scale, 1000), np.float32)


def photo(scale):
    with Image.open(os.path.join(os.path.dirname(__file__), "../../resources/samples/coffee.png")) as image:
        return np.tile(np.asarray(image.convert("RGB")), (2 * scale, 2, 1))


def save_image(path, x):
    Image.fromarray(x).save(path)


def load_image(path):
    return np.asarray(Image.open(path))


# What to store, and how Python writes and reads it.
FORMATS = {
    "npy": (numbers, np.save, np.load),
    "npz": (numbers, np.savez, lambda path: np.load(path)["arr_0"]),
    "safetensors": (numbers, lambda path, x: safetensors.numpy.save_file({"x": x}, path), lambda path: safetensors.numpy.load_file(path)["x"]),
    "pt": (numbers, lambda path, x: torch.save(torch.from_numpy(x), path), lambda path: torch.load(path).numpy()),
    "csv": (lambda scale: numbers(scale)[:, :100], lambda path, x: np.savetxt(path, x, "%.9g", ","), lambda path: np.loadtxt(path, delimiter=",")),
    "png": (photo, save_image, load_image),
    "jpg": (photo, save_image, load_image),
    "tif": (photo, save_image, load_image)}


def least_ms(call):
    def once():
        start = time.perf_counter()
        call()
        return 1e3 * (time.perf_counter() - start)
    return min(once() for _ in range(3))


def describe(x):
    return x.min(), x.max(), x.mean(), x.std()


def save_durably(save, path, x):
    save(path, x)
    with open(path, "rb") as file:
        os.fsync(file.fileno())


def measure(program, extension, scale, folder):
    make, save, load = FORMATS[extension]
    first, second, plain, out = (os.path.join(folder, name) for name in ("a." + extension, "b." + extension, "plain.npy", "out."))
    for path, write in (first, save), (second, save), (plain, np.save):
        save_durably(write, path, make(scale))
    jobs = [(["info", first], lambda: describe(load(first))),
            (["diff", first, second], lambda: np.isclose(load(first), load(second)).all()),
            (["convert", first, "-o", out + "npy"], lambda: save_durably(np.save, out + "npy", load(first)))]
    if extension in ("csv", "png", "tif"):
        layout = [] if extension != "png" else ["--range=0,255"]
        jobs.append((["convert", plain, "-o", out + extension, *layout], lambda: save_durably(save, out + extension, np.load(plain))))
    times = [(least_ms(lambda: subprocess.run([program, *words], check=True, stdout=subprocess.DEVNULL)), least_ms(peer)) for words, peer in jobs]
    print("%-12s %6.1f MB" % (extension, os.path.getsize(first) / 1e6), *("%8.0f /%5.0f" % pair for pair in times))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fovea", default="build/release/bin/fovea")
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    args = parser.parse_args()
    print("Starting: %.1f ms" % least_ms(lambda: subprocess.run([args.fovea, "--version"], check=True, stdout=subprocess.DEVNULL)))
    print("%-22s" % "Fovea / Python (ms)", *("%15s" % name for name in ("info", "diff", "convert to npy", "and back")))
    for extension in args.formats:
        for scale in 1, 10:
            with tempfile.TemporaryDirectory() as folder:
                measure(args.fovea, extension, scale, folder)


if __name__ == "__main__":
    main()
