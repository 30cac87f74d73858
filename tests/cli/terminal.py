"""Runs `colonnade` on a pseudo-terminal."""

import fcntl
import os
import select
import struct
import subprocess
import termios
from pathlib import Path

TIMEOUT_SECONDS = 30


class Terminal:
    def __init__(self, colonnade, subcommand, *args):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *colonnade.command(subcommand, *args)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**colonnade.env, "TERM": "xterm"},
        )
        os.close(slave)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, text):
        """Returns what is shown up to and including `text`."""
        while text.encode() not in self.unread:
            assert select.select([self.master], [], [], TIMEOUT_SECONDS)[0], self.unread
            self.unread += os.read(self.master, 65536)
        shown, _, self.unread = self.unread.partition(text.encode())
        return shown.decode().replace("\r", "") + text

    def await_reading(self):
        """A signal between a key's echo and the next read would not end that read."""
        stat = Path(f"/proc/{self.process.pid}/stat")
        while stat.read_text().rpartition(")")[2].split()[0] == "R":
            os.sched_yield()

    def status(self):
        return self.process.wait(TIMEOUT_SECONDS)
