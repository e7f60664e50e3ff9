import os
import pathlib
import subprocess
import sys

import numpy as np
import pytest

import fovea

ROOT = pathlib.Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """No display, no window, and a folder of the test's own."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "FOVEA_PROGRAM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def photo():
    return fovea.load(ROOT / "resources/samples/coffee.png")[0]


@pytest.fixture
def random():
    generator = np.random.default_rng(0)
    return lambda *shape: generator.standard_normal(shape).astype("float32")


@pytest.fixture
def command():
    return lambda *words: subprocess.run([sys.executable, "-B", "-m", "fovea", *words], capture_output=True, text=True).stdout


@pytest.fixture
def script():
    """Runs Python in a process of its own, and gives all that it printed."""
    def run(text, **environment):
        return subprocess.run([sys.executable, "-B", "-c", text], env={**os.environ, **environment}, timeout=120, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout.strip()
    return run
