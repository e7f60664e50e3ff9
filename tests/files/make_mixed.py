#!/usr/bin/env python3
"""Writes files that hold more than one plain array: pickles, several saves, animations and deep palettes.

    make_mixed.py OUT_DIR        run with the Python of the `vision` peer (../peers/install)
"""
import argparse
import collections
import io
import pickle
import struct
import sys
import zipfile
import zlib

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import tifffile
import torch
from PIL import Image, ImageSequence

from cases import finish, loads, read, refused, start, write

start(sys.argv[1])
rng = np.random.default_rng(2)
x = rng.standard_normal((2, 3, 4)).astype("float32")
brain = x.astype(ml_dtypes.bfloat16)


def saved(*arrays):
    file = io.BytesIO()
    for array in arrays:
        np.save(file, array)
    return file.getvalue()


def pickles():
    arrays = {"c": x, "fortran": np.asfortranarray(x[0]), "turned": x.transpose(1, 0, 2), "big": x[1].astype(">f8"),
              "flags": x > 0, "none": np.zeros((0, 2), "int16"), "scalar": np.float16(0.1), "brain": brain}
    held = {**arrays, "locs": [x[0, :, :2], x[1, :, :2]], "größe": [np.int64(7)], "tensor": torch.from_numpy(x)[1, ::2],
            "other": torch.from_numpy(x)[0, ::2], "jax": jnp.asarray(x), "epoch": 3, "text": np.array(["a"]),
            "masked": np.ma.masked_less(x, 0), "args": argparse.Namespace(rate=0.1)}
    names = ["protocol-%d.pkl" % protocol for protocol in (0, 1, 2, 4, 5)]
    for name in names:
        write(name, pickle.dumps(held, int(name[9])))
    torch.save(held, "arrays.pt")
    for name in names + ["arrays.pt"]:
        for key, value in arrays.items():
            loads(name + ":" + key, value.astype("float32") if key == "brain" else value)
        for key, value in [("locs.*", x[..., :2]), ("größe.0", np.int64(7)), ("tensor", x[1, ::2]), ("other", x[0, ::2]), ("jax", x)]:
            loads(name + ":" + key, value)
        refused(name + ":text", "text")
        refused(name + ":masked", "inside a Python object")
    loads(write("one.p", pickle.dumps(x)), x)
    loads(write("dumps.pkl", pickle.dumps(x[0]) + pickle.dumps({"a": x[1]})) + ":1.a", x[1])
    refused(write("cut-short.pkl", pickle.dumps(x)[:-20]), "cut short")
    refused(write("plain.pkl", pickle.dumps({"epoch": 3})), "no tensor")
    torch.save({"weight": torch.from_numpy(x), "epoch": 3, "args": argparse.Namespace(rate=0.1)}, "one-tensor.pt")
    loads("one-tensor.pt", x)
    torch.save(collections.OrderedDict(w=torch.zeros(2), args=argparse.Namespace(w=x)), "hidden.pt")
    refused("hidden.pt", "args")
    # As Python 2 wrote an array by default.
    loads(write("python-2.pkl", b"cnumpy.core.multiarray\n_reconstruct\np1\n(cnumpy\nndarray\np2\n(I0\ntS'b'\ntRp3\n(I1\n(L4L\ntcnumpy\n"
                b"dtype\np4\n(S'u1'\nI0\nI1\ntRp5\n(I3\nS'|'\nNNNI-1\nI-1\nI0\ntbI00\nS'a\\n\\xff\\\\'\ntb."), np.uint8([97, 10, 255, 92]))


def saves():
    write("three.npy", saved(x[0], x[1], np.int8(5)))
    refused("three.npy", "several")
    loads("three.npy:1", x[1])
    loads("three.npy:2", np.int8(5))
    loads(write("list.npy", saved(*x)) + ":*", x)
    refused(write("second-cut.npy", saved(x, x)[:-5]) + ":1", "cut short")
    refused(write("rest.npy", saved(x) + b"more") + ":1", "last 4 bytes")
    loads(write("brain.npy", saved(brain)), brain.astype("float32"))
    jnp.savez("brain.npz", a=jnp.asarray(brain))
    loads("brain.npz", brain.astype("float32"))
    refused(write("eight.npy", saved(x.astype(ml_dtypes.float8_e4m3fn))), "8-bit")
    with zipfile.ZipFile("members.npz", "w") as archive:
        for name, data in [("a.npy", saved(x[0])), ("a.npy", saved(x[1])), ("B.NPY", saved(x)), ("notes.txt", b"hello")]:
            archive.writestr(name, data)
    for key, value in [("a", x[0]), ("a#2", x[1]), ("B", x)]:
        loads("members.npz:" + key, value)


def animate(name, frames, mode, skip=0, **options):
    images = [Image.fromarray(frame) for frame in frames]
    images[0].save(name, save_all=True, append_images=images[1:], **options)
    loads(name, np.stack([np.array(frame.convert(mode)) for frame in ImageSequence.Iterator(Image.open(name))][skip:]))


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def animations():
    # Each frame changes only a patch, so that the writers store no more than that.
    frames = np.repeat(rng.integers(0, 4, (1, 20, 18, 4), dtype="uint8") * 85, 4, 0)
    for i in range(1, 4):
        frames[i:, 3 * i:3 * i + 4, i:i + 5] = [60 * i, 7, 200, 255]
    colours = np.ascontiguousarray(frames[..., :3])
    animate("moving.png", colours, "RGB")
    animate("own-still.png", colours, "RGB", skip=1, default_image=True)
    for disposal in (1, 2):
        animate("disposal-%d.png" % disposal, frames, "RGBA", disposal=[0, disposal, disposal, 0])
    animate("moving.webp", colours, "RGB", lossless=True)
    animate("clear.webp", frames, "RGBA", lossless=True)
    animate("moving.gif", colours, "RGB")
    animate("restoring.gif", colours, "RGB", disposal=[1, 3, 2, 1])
    for name in ["moving.png", "moving.webp", "moving.gif"]:
        refused(write("cut-" + name, read(name)[:-30]), "cut short")
    loads("moving.png", colours[:1], "--animation=first")
    loads("moving.gif", colours[:1], "--animation=first")
    Image.fromarray(colours[0]).save("interlaced.gif", interlace=True)
    loads("interlaced.gif", colours[:1])
    # Half-clear red over half-clear blue, which Pillow does not blend as the specification says.
    control = [chunk(b"fcTL", struct.pack(">5I2H2B", i, 1, 1, 0, 0, 1, 1, 0, 1)) for i in (0, 1)]
    write("blended.png", b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">2I5B", 1, 1, 8, 6, 0, 0, 0)) + chunk(b"acTL", struct.pack(">2I", 2, 0))
          + control[0] + chunk(b"IDAT", zlib.compress(bytes([0, 0, 0, 255, 102]))) + control[1]
          + chunk(b"fdAT", struct.pack(">I", 2) + zlib.compress(bytes([0, 255, 0, 0, 102]))) + chunk(b"IEND", b""))
    loads("blended.png", np.uint8([[0, 0, 255, 102], [159, 0, 96, 163]]).reshape(2, 1, 1, 4))


def tiff(name, pixels, bits, more):
    tags = sorted([(256, 4, 1, 4), (257, 4, 1, 2), (258, 3, 1, bits), (259, 3, 1, 1), (273, 4, 1, 8), (277, 3, 1, 1), (278, 4, 1, 2),
                   (279, 4, 1, bits), *more])
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags) + bytes(4)
    return write(name, b"II*\0" + struct.pack("<I", 8 + len(pixels)) + pixels + directory)


def tiffs():
    grey = np.arange(8, dtype="uint8").reshape(1, 2, 4, 1)
    loads(tiff("empty-tag.tif", grey.tobytes(), 8, [(262, 3, 1, 1), (34022, 1, 0, 0)]), grey)
    loads(tiff("bad-unit.tif", grey.tobytes(), 8, [(262, 3, 1, 1), (296, 3, 1, 9)]), grey)
    for bits, unit in [(2, 257), (10, 256), (9, 13)]:
        indices = rng.integers(0, 1 << bits, 8)
        palette = rng.integers(0, 256, (3, 1 << bits), dtype="uint16") * unit
        rows = np.packbits((indices.reshape(2, 4, 1) >> np.arange(bits)[::-1] & 1).reshape(2, -1), axis=1).tobytes()
        name = tiff("palette-%d.tif" % bits, rows + palette.tobytes(), bits, [(262, 3, 1, 3), (320, 3, palette.size, 8 + len(rows))])
        colours = palette.T[indices].reshape(1, 2, 4, 3)
        loads(name, colours if unit == 13 else np.uint8(colours >> 8))
    loads(name, np.uint16(indices).reshape(1, 2, 4, 1), "--deep-palette=indices")
    with tifffile.TiffWriter("thumbnail.tif") as file:
        file.write(grey[0, ..., 0])
        file.write(grey[0, :1, :2, 0], subfiletype=1)
    loads("thumbnail.tif", grey)


def netpbm():
    grey = np.uint8([[35, 10, 32], [1, 2, 3]])[None, ..., None]
    for number, header in enumerate([b"P5#a\n3#b\n2 #c\n#d\n255\n", b"P5 3 2 255#last\n", b"P5 3 2 255#last\n\n", b"P5 3 2 2#within\n55\n"]):
        loads(write("comment-%d.pgm" % number, header + grey.tobytes()), grey)
    loads(write("comment-plain.pgm", "P2\n3 2\n255\n35 10#row\n32 # next\n1 2 3#end"), grey)
    loads(write("two.pgm", b"P5 3 2 255\n" + grey.tobytes() + b"P5 3 2 255\n" + (grey + 1).tobytes()), np.concatenate([grey, grey + 1]))
    bits = np.uint8([[0, 1], [1, 1]])[None, ..., None]
    loads(write("plain.pbm", "P1\n2 2\n0 1\n11\n"), bits)
    loads(write("binary.pbm", b"P4\n2 2\n\x40\xc0"), bits)


for kind in (pickles, saves, animations, tiffs, netpbm):
    kind()
finish()
