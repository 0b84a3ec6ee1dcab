"""The `ocltune` command. It stands outside the package, so that it need not import NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the programs under `ocltune capture` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "ocltune", "bin", "ocltune")
    os.execv(program, [program, *sys.argv[1:]])
