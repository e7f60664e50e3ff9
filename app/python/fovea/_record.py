"""The output of each layer of a PyTorch model."""
from __future__ import annotations

import contextlib
import functools
import json
import os
import struct
import sys
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import Error
from ._values import is_torch, operand, widened


class Dump(dict):
    """Copies of tensors by name, in the order of running."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .npz, .safetensors or .pt. The file takes its name only once it is complete."""
        target = Path(os.path.realpath(path))
        write = WRITERS.get(Path(path).suffix.lower())
        if not write:
            raise Error(f"{path}: a dump is saved as {', '.join(WRITERS)}")
        partial = target.with_name(f".fovea-{os.urandom(6).hex()}.part")
        try:
            with open(partial, "xb") as file:
                write(self, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _write_npz(dump: Dump, file: IO[bytes]) -> None:
    # Not np.savez, for which a layer named `file` would be an argument.
    with zipfile.ZipFile(file, "w") as archive:
        for name, tensor in dump.items():
            dtype, array = operand(tensor)
            with archive.open(name + ".npy", "w", force_zip64=True) as member:
                np.save(member, widened(array) if dtype == "bfloat16" else array)


def _write_safetensors(dump: Dump, file: IO[bytes]) -> None:
    # The format's own library would sort the layers by name.
    header, offset = {}, 0
    for name, tensor in dump.items():
        dtype, array = operand(tensor)
        code = {"bool": "BOOL", "bfloat16": "BF16"}.get(dtype, f"{dtype[0].upper()}{8 * array.itemsize}")
        header[name] = {"dtype": code, "shape": array.shape, "data_offsets": [offset, offset + array.nbytes]}
        offset += array.nbytes
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.write(struct.pack("<Q", len(text)) + text)
    file.writelines(operand(tensor)[1].tobytes() for tensor in dump.values())


def _write_torch(dump: Dump, file: IO[bytes]) -> None:
    sys.modules["torch"].save(dict(dump), file)


WRITERS = {".npz": _write_npz, ".safetensors": _write_safetensors, ".pt": _write_torch, ".pth": _write_torch}


def _tensors_in(output: Any, name: str) -> Iterator[tuple[str, Any]]:
    if is_torch(output):
        yield name, output
    elif isinstance(output, (Mapping, list, tuple)):
        for key, part in output.items() if isinstance(output, Mapping) else enumerate(output):
            yield from _tensors_in(part, f"{name}.{key}")


@contextlib.contextmanager
def record(model: Any) -> Iterator[Dump]:
    """Keeps a copy of the output of each leaf module that runs inside the block. One that runs again gets `#2` and so on."""
    dump = Dump()
    runs: dict[str, int] = {}
    lengths_at_start: dict[str, int] = {}

    def before(name: str, module: Any, inputs: Any) -> None:
        lengths_at_start[name] = len(dump)

    # A module counts as a leaf if none of its children ran, as in nn.MultiheadAttention.
    def after(name: str, module: Any, inputs: Any, output: Any) -> None:
        if len(dump) == lengths_at_start[name]:
            runs[name] = runs.get(name, 0) + 1
            for key, tensor in _tensors_in(output, name if runs[name] == 1 else f"{name}#{runs[name]}"):
                dump[key] = tensor.detach().to("cpu", copy=True)

    with contextlib.ExitStack() as hooks:
        for name, module in model.named_modules():
            if "parametrizations" not in name.split("."):  # Those give weights, not outputs.
                name = name or type(module).__name__
                hooks.callback(module.register_forward_pre_hook(functools.partial(before, name)).remove)
                hooks.callback(module.register_forward_hook(functools.partial(after, name)).remove)
        yield dump
