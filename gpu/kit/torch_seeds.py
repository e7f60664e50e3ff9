"""Compares the generator `torch_cuda` with PyTorch on this card, on both sides of `card_threads`.

    torch_seeds.py FOVEA BACKEND
"""
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

SEEDS = (0, 1234, 2**40 + 5)
TOLERANCES = {"uniform": 0.0, "normal": 1e-5}


def drawn_by_fovea(distribution: str, count: int, seed: int, card_threads: int) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "drawn.npy"
        subprocess.run([sys.argv[1], "run", f"stateless_random_{distribution}", "--generator=torch_cuda",
                        f"--shape={count}", f"--seed={seed}", f"--card-threads={card_threads}",
                        f"--backend={sys.argv[2]}", "-o", str(path)], check=True)
        return np.load(path)


def main() -> int:
    card = torch.cuda.get_device_properties(0)
    threads = card.multi_processor_count * card.max_threads_per_multi_processor
    # Each thread draws four values at a time, so the layout changes at one and at four times the threads.
    counts = (1000, threads - 1, threads, threads + 1, 4 * threads, 4 * threads + 1, 9 * threads + 77)
    failures = 0
    for distribution, tolerance in TOLERANCES.items():
        for seed in SEEDS:
            for count in counts:
                torch.manual_seed(seed)
                theirs = (torch.rand if distribution == "uniform" else torch.randn)(count, device="cuda").cpu().numpy()
                ours = drawn_by_fovea(distribution, count, seed, threads)
                wrong = np.flatnonzero(~np.isclose(ours, theirs, rtol=tolerance, atol=tolerance))
                if wrong.size:
                    failures += 1
                    print(f"FAIL {distribution}, seed {seed}: {wrong.size} of {count} differ, from element {wrong[0]}")
    total = len(TOLERANCES) * len(SEEDS) * len(counts)
    print(f"{total - failures} of {total} draws agree with PyTorch {torch.__version__} on {card.name}, {threads} threads")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
