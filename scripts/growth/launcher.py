"""Runs a command with its output in the file `stdout`, and writes its seconds and peak resident KiB to `usage`.

The meter's samples miss the peak of a short command, which the kernel keeps exactly. But the kernel's figure starts
from the parent's size, so the parent has to be as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    anew = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    output = (os.POSIX_SPAWN_OPEN, 1, "stdout", anew, 0o600)
    began = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[output]), 0)
    os.write(os.open("usage", anew, 0o600), f"{time.monotonic() - began} {usage.ru_maxrss}".encode())
    sys.exit(os.waitstatus_to_exitcode(status))
