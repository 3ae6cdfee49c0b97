"""Runs a command and writes its exit status to a file, since py-spy does not pass that on."""

import signal
import subprocess
import sys

# Ctrl-C is for the command.
signal.signal(signal.SIGINT, lambda *_: None)
status = subprocess.call(sys.argv[2:])
with open(sys.argv[1], "w") as file:
    file.write(str(status))
