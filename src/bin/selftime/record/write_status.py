"""Runs a command and writes its exit status to a file, since py-spy does not pass that on.

py-spy samples this process too, so it imports next to nothing.
"""

import os
import sys

try:
    _, status = os.waitpid(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
except KeyboardInterrupt:
    sys.exit()
with open(sys.argv[1], "w") as file:
    file.write(str(os.waitstatus_to_exitcode(status)))
