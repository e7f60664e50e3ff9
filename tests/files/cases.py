"""What the scripts that write a corpus share. Each notes how a file must load, and ends with `finish`."""
import json
import os

import numpy as np

cases, expected = [], {}


def start(folder):
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)


def loads(file, value, *flags, atol=0):
    key = "e%d" % len(expected)
    expected[key] = np.array(value, np.asarray(value).dtype.newbyteorder("="), order="C")
    cases.append(dict(file=file, flags=flags, expect=key, atol=atol))


def refused(file, word, *flags):
    cases.append(dict(file=file, flags=flags, refuse=word))


def write(name, data):
    with open(name, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return name


def read(name):
    with open(name, "rb") as file:
        return file.read()


def finish():
    np.savez_compressed("expected.npz", **expected)
    write("index.json", "[\n%s\n]\n" % ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases))
    print(len(cases), "cases")
