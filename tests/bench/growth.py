#!/usr/bin/env python3
"""Shows how the time and memory of a command grow when its job is ten times as large.

    growth.py FOVEA        needs NumPy
"""
import json
import os
import subprocess
import sys
import tempfile

import numpy as np

random = np.random.default_rng(0)


def write_workspace(tensors, steps, **rest):
    for name, values in tensors.items():
        np.save(name, values)
    sources = [{"id": i + 1, "name": name, "path": name} for i, name in enumerate(tensors)]
    with open("job.fovea", "w") as file:
        json.dump({"fovea_workspace": 2, "tensors": sources, "steps": steps, **rest}, file)


def cases_in_one_archive(count):
    np.savez("cases.npz", **{"zero%d" % i: np.zeros(4, np.float32) for i in range(count)})
    cases = [{"name": str(i), "op": "softsign", "inputs": {"features": "cases.npz:zero%d" % i}, "expect": "cases.npz:zero%d" % i}
             for i in range(count)]
    with open("suite.json", "w") as file:
        json.dump({"fovea_suite": 1, "cases": cases}, file)
    return ["test", "suite.json"]


def path_workspace(images, steps, input_mode):
    write_workspace({"images.npy": random.integers(0, 256, (images, 64, 64, 3), np.uint8),
                     "path.npy": random.uniform(-1, 1, (images, steps, 2))},
                    [{"id": 3, "op": "retina", "inputs": {"input": {"from": 1}, "offsets": {"from": 2}}, "parameters": {"size": "8,8"}}],
                    view={"steps": [{"id": 3, "input": input_mode, "output": "seen"}]})


def frames_of_a_path(count):
    path_workspace(1, count, "path")
    return ["render", "job.fovea", "--scale=0.5", "-o", "path.gif"]


def images_on_a_sheet(count):
    path_workspace(count, 6, "batch")
    return ["render", "job.fovea", "--scale=1", "-o", "sheet.png"]


def chained_steps_on_4_mb(count):
    write_workspace({"start.npy": random.standard_normal((1024, 1024), np.float32)},
                    [{"id": i + 2, "op": "softsign", "inputs": {"features": {"from": i + 1}}} for i in range(count)])
    return ["render", "job.fovea", "-o", "last.png"]


def measure(command):
    """CPU seconds, and the peak in MB."""
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("failed: " + " ".join(command))
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(fovea):
    for job, count in [(cases_in_one_archive, 1000), (frames_of_a_path, 100), (images_on_a_sheet, 300), (chained_steps_on_4_mb, 50)]:
        small, large = (measure([fovea, *job(size)]) for size in (count, 10 * count))
        print("%-24s %5d: %5.2f s, %4.0f MB    %5d: %5.2f s, %4.0f MB    %.1f times as long"
              % (job.__name__.replace("_", " "), count, *small, 10 * count, *large, large[0] / small[0]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(program)
