#!/usr/bin/env python3
"""Writes the less common files: other protocols, layouts and dialects. They are checked as make.py's are.

    make_more.py OUT_DIR        run with the Python of the `torch` peer (../peers/install)
"""
import argparse
import collections
import gzip
import io
import os
import struct
import sys
import zipfile

import numpy as np
import safetensors.torch
import tifffile
import torch
from PIL import Image

from cases import finish, loads, refused, start, write

start(sys.argv[1])
rng = np.random.default_rng(1)


class Trap:
    def __reduce__(self):
        return os.system, ("touch executed",)


x = rng.standard_normal((2, 3, 5)).astype("float32")
t = torch.from_numpy(x)
loop = [t[0]]
loop.append(loop)
mixed = {"trap": Trap(), "args": argparse.Namespace(w=t), "array": x, "set": {1, 2}, "big": 2**80, "loop": loop,
         "state": {7: {"step": torch.tensor(3.0)}}, "pair": (t[1, 1:], t.flatten()[4::7]), "none": torch.zeros(0, 3),
         "table": collections.defaultdict(list, flags=t > 0), "a.b": t[0], "a": {"b": t[1]}}
for name, options in [("protocol-2.pt", {}), ("protocol-5.pt", dict(pickle_protocol=5)),
                      ("old.pth", dict(_use_new_zipfile_serialization=False)),
                      ("old-protocol-4.pth", dict(_use_new_zipfile_serialization=False, pickle_protocol=4))]:
    torch.save(mixed, name, **options)
    for key, value in [("loop.0", x[0]), ("state.7.step", np.float32(3)), ("pair.0", x[1, 1:]), ("pair.1", x.flatten()[4::7]),
                       ("none", np.zeros((0, 3), "f")), ("table.flags", x > 0), ("a.b", x[0]), ("a.b#2", x[1])]:
        loads(name + ":" + key, value)
    refused(name + ":args.w", "no tensor")
with zipfile.ZipFile("protocol-2.pt") as archive:
    write("index.pkl", archive.read("protocol-2/data.pkl"))
whole = (t * 20).abs().long()
types = "uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 float64".split()
torch.save({"sparse": t.to_sparse(), "complex": t.cfloat(), "negated": (t * 1j).conj().imag, "eight": t.to(torch.float8_e5m2),
            **{name: whole.to(getattr(torch, name)) for name in types}}, "types.pt")
for name in types:
    loads("types.pt:" + name, whole.numpy().astype(name))
for key, word in [("sparse", "dense"), ("complex", "complex"), ("negated", "negation"), ("eight", "float8_e5m2")]:
    refused("types.pt:" + key, word)
Pair = collections.namedtuple("Pair", "first second")
torch.save({"pair": Pair(t, 1), "top": t.max(0), "queue": collections.deque([t]), 0.5: t}, "tuples.pt")
for key, value in [("pair.0", x), ("top.0", x.max(0)), ("queue.0", x), ("item3", x)]:
    loads("tuples.pt:" + key, value)
torch.save({"complex": t.cfloat(), "real": t}, "old-complex.pth", _use_new_zipfile_serialization=False)
loads("old-complex.pth:real", x)
torch.save({"a": t[0], "b": t[1]}, "flipped.pt")
write("flipped.pt", open("flipped.pt", "rb").read().replace(x[0, 0].tobytes(), x[0, 1].tobytes()))
refused("flipped.pt:a", "damaged")
torch.serialization.set_crc32_options(False)
torch.save(t, "no-checksum.pt")
torch.serialization.set_crc32_options(True)
loads("no-checksum.pt", x)
torch.save(torch.nn.Linear(2, 2), "model.pt")
refused("model.pt", "state_dict")
write("cut-short.pth", open("old.pth", "rb").read()[:-3])
refused("cut-short.pth:a.b", "cut short")
safetensors.torch.save_file({"eight": t.to(torch.float8_e4m3fn), "mask": t > 0, "none": torch.zeros(0)}, "types.safetensors")
loads("types.safetensors:mask", x > 0)
loads("types.safetensors:none", np.zeros(0, "f"))
refused("types.safetensors:eight", "F8_E4M3")

loads(write("floats.idx", struct.pack(">4I", 0xd03, *x.shape) + x.astype(">f4").tobytes()), x)
packed = gzip.compress(open("floats.idx", "rb").read(), mtime=0)
refused(write("cut-short.gz", packed[:-4]), "cut short")
refused(write("checksum.gz", packed[:-8] + b"\0\0\0\0" + packed[-4:]), "damaged")
saved = io.BytesIO()
np.save(saved, x)
loads(write("array.npy.gz", gzip.compress(saved.getvalue(), mtime=0)), x)
loads(write("like-idx.bin", bytes([0, 0, 8, 1, 9, 9])), np.uint8([[0, 0, 8], [1, 9, 9]]), "--raw-dtype=uint8", "--raw-shape=-1,3")
loads(write("swapped.raw", x.astype(">f4").tobytes()), x, "--raw-dtype=float32", "--raw-shape=2,3,5", "--raw-big-endian")

rgb = rng.integers(0, 256, (20, 35, 3), dtype="uint8")
deep = rng.integers(0, 1024, (4, 5), dtype="uint16")
loads(write("deep.pgm", b"P5\n# ten bits\n5 4\n1023\n" + deep.astype(">u2").tobytes()), deep[None, ..., None])
loads(write("plain.pgm", "P2 5 4 1023\n" + " ".join(map(str, deep.flat))), deep[None, ..., None])
Image.fromarray(rgb).save("lzw.tif", compression="tiff_lzw")
loads("lzw.tif", rgb[None])
smooth = Image.fromarray(rgb[:2, :3]).resize((32, 16), Image.BILINEAR)
smooth.convert("YCbCr").save("jpeg.tif", compression="jpeg", quality=95)
loads("jpeg.tif", np.array(smooth)[None], atol=8)
palette = Image.fromarray(rgb).quantize(16)
palette.save("palette.tif")
loads("palette.tif", np.array(palette.convert("RGB"))[None])
Image.fromarray(rgb[..., 0] > 99).save("bits.tif")
loads("bits.tif", np.uint8(rgb[None, ..., :1] > 99))
tifffile.imwrite("tiled-planar.tif", np.moveaxis(rgb, -1, 0).astype("int16"), photometric="rgb", planarconfig="separate",
                 tile=(16, 16), compression="zlib", predictor=True, bigtiff=True)
loads("tiled-planar.tif", rgb[None].astype("int16"))
tifffile.imwrite("half.tif", x[0].astype("float16"))
loads("half.tif", x[:1, ..., None].astype("float16"))
small = rgb[:3, :4]
turned = small.swapaxes(0, 1)
for code, value in enumerate([small[:, ::-1], small[::-1, ::-1], small[::-1], turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]], 2):
    tifffile.imwrite("turned-%d.tif" % code, small, extratags=[(274, "H", 1, code, True)])
    loads("turned-%d.tif" % code, value[None])
exif = Image.Exif()
exif[274] = 6
for name in ["turned.png", "turned.webp"]:
    Image.fromarray(small).save(name, exif=exif, lossless=True)
    loads(name, turned[None, :, ::-1])
tifffile.imwrite("imagej.tif", x, imagej=True, truncate=True, byteorder=">")
loads("imagej.tif", x[..., None])
tifffile.imwrite("one-directory.tif", x, truncate=True, photometric="minisblack")
refused("one-directory.tif", "truncate")
tifffile.imwrite("narrow-palette.tif", small[..., 0], photometric="palette", colormap=np.tile(np.arange(256, dtype="u2"), (3, 1)))
loads("narrow-palette.tif", small[None, ..., :1].repeat(3, -1))
with tifffile.TiffWriter("unlike.tif") as file:
    for page in [deep, deep + 1, x[0]]:
        file.write(page, metadata=None)
loads("unlike.tif:page0", np.stack([deep, deep + 1])[..., None])
loads("unlike.tif:page2", x[:1, ..., None])
refused(write("cut-short.tif", open("tiled-planar.tif", "rb").read()[:-40]), "cut short")

os.makedirs("frames", exist_ok=True)
for number in [1, 2, 10]:
    Image.fromarray(small + number).save("frames/Frame %d.%s" % (number, "bmp" if number == 2 else "png"))
write("frames/notes.txt", "not an image")
loads("frames", np.stack([small + 1, small + 2, small + 10]))
os.makedirs("uneven", exist_ok=True)
Image.fromarray(small).save("uneven/a.png")
Image.fromarray(turned).save("uneven/b.png")
refused("uneven", "b.png")

finish()
