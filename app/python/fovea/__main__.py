"""The wheel's fovea command."""
import os
import signal
import sys


def main() -> None:
    bundled = os.path.join(os.path.dirname(__file__), "bin", "fovea")
    if not os.path.exists(bundled):
        sys.exit("fovea: this package holds no program; the wheel that ./dev wheel builds does")
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(bundled, ["fovea", *sys.argv[1:]])


if __name__ == "__main__":
    main()
