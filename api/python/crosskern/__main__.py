"""The `crosskern` command, which hands the process over to the package's own executable."""

import os
import signal
import sys

from ._command import COMMAND


def main() -> None:
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(COMMAND, ["crosskern", *sys.argv[1:]])


if __name__ == "__main__":
    main()
