"""Runs a command in a pseudo-terminal: pseudo-terminal.py COLUMNS ROWS COMMAND...

Standard input and output are the terminal's keyboard and screen. Descriptor 3 takes lines: `resize COLUMNS ROWS`
or `signal NAME`. At the end, `cooked` or `raw` on standard error tells the mode that the terminal was left in.
"""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios

master, slave = os.openpty()


def resize(columns, rows):
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("HHHH", int(rows), int(columns), 0, 0))


resize(*sys.argv[1:3])
child = subprocess.Popen(
    sys.argv[3:], stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
)
os.set_blocking(master, False)
typed = b""
while True:
    over = child.poll() is not None
    readable, writable, _ = select.select([master, 0, 3], [master] if typed else [], [], 0.05)
    if master in readable:
        sys.stdout.buffer.write(os.read(master, 65536))
        sys.stdout.buffer.flush()
    elif over:
        break
    if writable:
        typed = typed[os.write(master, typed):]
    if 0 in readable:
        keys = os.read(0, 65536)
        typed += keys
        if not keys:
            child.kill()
    if 3 in readable:
        for order, *words in map(str.split, os.read(3, 4096).decode().splitlines()):
            if order == "resize":
                resize(*words)
            else:
                child.send_signal(signal.Signals[words[0]])

sys.stderr.write("cooked" if termios.tcgetattr(master)[3] & termios.ICANON else "raw")
sys.exit(child.returncode if child.returncode >= 0 else 128 - child.returncode)
