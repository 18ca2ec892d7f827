"""The `arena` command."""

import os
import signal
import sys

from arena import _native

# The warden of each program is this interpreter, with nothing loaded but the native module.
WARDEN = """
import sys
sys.path[:] = sys.argv[1:]
import _native
_native.serve_as_warden()
"""


def main() -> int:
    # Python would only note Ctrl-C, and act on it once the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    warden_arguments = ["-I", "-S", "-c", WARDEN, os.path.dirname(_native.__file__)]
    return _native.run_command(["arena", *sys.argv[1:]], sys.executable, warden_arguments)


if __name__ == "__main__":
    sys.exit(main())
