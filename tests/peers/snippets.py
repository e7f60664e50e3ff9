#!/usr/bin/env python3
"""Runs the code that `fovea code` prints for every recorded case, and compares the result with the recording. Then
does the same for softsign on every file of the corpora, where `fovea run` gives what is expected.

    snippets.py BUILD_DIR [SUITES_DIR]        needs ./install, and a Python with NumPy
"""
import collections
import glob
import json
import os
import subprocess
import sys
import tempfile

import numpy as np

TESTS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PEERS = os.environ.get("PEERS", os.path.expanduser("~/.cache/fovea-peers"))
# Where Fovea differs on purpose; see docs/normalisation.md.
OTHERWISE_IN_TENSORFLOW = {"porting/083-lrn-cancellation", "porting/100-softmax-not-finite", "corpus-13"}
sys.dont_write_bytecode = True
sys.path.insert(0, TESTS)
from conformance.check import flag, wrong_file  # noqa: E402

Case = collections.namedtuple("Case", "name words want rtol atol")

RUNNER = """
import sys, numpy
if sys.argv[1].startswith("tf-"):
    __import__("tensorflow").config.threading.set_intra_op_parallelism_threads(1)
for path in sys.argv[1:]:
    names = {}
    try:
        exec(open(path).read(), names)
        numpy.save(path + ".npy", names["output"])
    except Exception as error:
        print(path, repr(error)[:200])
"""


def recorded_cases(folder):
    for suite in sorted(glob.glob(os.path.join(folder, "*.json"))):
        with open(suite) as file:
            cases = [case for case in json.load(file)["cases"] if "expect" in case]
        for case in cases:
            inputs = [flag(name, os.path.join(folder, reference)) for name, reference in case["inputs"].items()]
            name, _, key = case["expect"].partition(":")
            yield Case(case["name"], [case["op"], *inputs, *(flag(*p) for p in case["params"].items())],
                       np.load(os.path.join(folder, name))[key], case["rtol"], case["atol"])


def file_cases():
    for index in sorted(glob.glob(os.path.join(TESTS, "files", "*", "index.json"))):
        with open(index, encoding="utf-8") as file:
            cases = [case for case in json.load(file) if "expect" in case]
        folder = os.path.dirname(index)
        for number, case in enumerate(cases):
            words = ["softsign", flag("features", os.path.join(folder, case["file"])), *case["flags"]]
            subprocess.run(["fovea", "run", *words, "-o", "want.npy"], check=True)
            want = np.load("want.npy")
            yield Case("%s-%d" % (os.path.basename(folder), number), words, want, 1e-3 if want.itemsize == 2 else 1e-6, 0)


def snippet(case, language):
    return subprocess.run(["fovea", "code", *case.words, "--for", language], check=True, capture_output=True, text=True).stdout


def run_cpp(build, paths):
    with open("all.cpp", "w") as file:
        for i, path in enumerate(paths):
            with open(path) as one:
                file.write(one.read().replace("int main()", "void case%d()" % i).replace("output.npy", path + ".npy"))
        file.write("int main() { %s }" % "".join("case%d();" % i for i in range(len(paths))))
    subprocess.run(["g++", "-std=c++20", "-Wall", "-Werror", "-I", os.path.dirname(TESTS), "all.cpp", os.path.join(build, "core/libfovea_core.a"),
                    "-lfmt", "-lhwy", "-lpng", "-lzip", "-ltiff", "-lz"], check=True)
    subprocess.run(["./a.out"], check=True)


def main(build, suites=os.path.join(TESTS, "conformance")):
    os.environ["PATH"] = os.path.join(build, "bin") + os.pathsep + os.environ["PATH"]
    jobs = collections.defaultdict(dict)
    for case in [*recorded_cases(suites), *file_cases()]:
        for language in ("cpp", "tensorflow", "pytorch", "library"):
            code = snippet(case, language)
            # Left out: what a framework lacks, what needs a GPU, and code that says its result will differ.
            if code.count("\n") == 1 or '"GPU"' in code or '"cuda"' in code or "will differ" in code:
                continue
            peer = "cpp" if language == "cpp" else "tf114" if "tf.Session" in code else "tf" if "import tensorflow" in code else "vision"
            path = "%s-%s-%s" % (peer, language, case.name.replace("/", "-"))
            with open(path, "w") as file:
                file.write(code)
            if not (peer == "tf" and case.name in OTHERWISE_IN_TENSORFLOW):
                jobs[peer][path] = case
    failed = 0
    for peer, cases in jobs.items():
        if peer == "cpp":
            run_cpp(build, list(cases))
        else:
            subprocess.run([os.path.join(PEERS, peer, "bin/python"), "-W", "ignore", "-c", RUNNER, *cases], check=True,
                           stderr=subprocess.DEVNULL)
        for path, case in cases.items():
            problem = wrong_file(path + ".npy", case.want, case.rtol, case.atol)
            if problem:
                print("DIFFERS %s: %s" % (path, problem))
                failed += 1
        print("%s: %d snippets run" % (peer, len(cases)))
    return failed > 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folders = [os.path.abspath(folder) for folder in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sys.exit(main(*folders))
