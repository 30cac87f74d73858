"""Runs `colonnade hql` in a scratch folder."""

import subprocess

TIMEOUT_SECONDS = 120


class Hql:
    def __init__(self, colonnade):
        self.colonnade = colonnade
        self.folder = colonnade.db.parent
        self.env = {**colonnade.env, "TZ": "UTC"}

    def start(self, *args, stdin=b"", stderr=subprocess.PIPE):
        """Returns the finished process. Bytes that are not UTF-8 pass as surrogates."""
        done = subprocess.run(
            self.colonnade.command("hql", *args),
            input=encode(stdin),
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=self.folder,
            env=self.env,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        done.stdout, done.stderr = decode(done.stdout), decode(done.stderr or b"")
        return done

    def run(self, script, *args):
        done = self.start(*args, stdin=script)
        assert done.returncode == 0, done.stderr
        return done

    def __call__(self, script, *args):
        """Returns the lines that a script prints, with a space for each tab."""
        return self.run(script, *args).stdout.replace("\t", " ").split("\n")[:-1]

    def error(self, script):
        """Returns the line that reports a script's failure."""
        done = self.start("--silent", stdin=script)
        assert done.returncode == 2, done.stdout + done.stderr
        return next(line for line in done.stderr.split("\n") if line.startswith("Error: "))

    def write(self, name, data):
        (self.folder / name).write_bytes(encode(data))

    def read(self, name):
        return decode((self.folder / name).read_bytes())


def encode(text):
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def decode(data):
    return data.decode(errors="surrogateescape")
