"""Drives the library in layer/, and models what a disk keeps when its power is cut.

The model promises little. A file's bytes last only if the file was synced, and a name only if its
folder was. Of the rest, a folder keeps its oldest changes, and a file any of its pages. What a
failed sync should have written may never be written, even by a later sync that succeeds.
"""

import ctypes
import mmap
import os
import shutil
from fnmatch import fnmatch
from pathlib import Path

KILL = 0
PAGE_BYTES = 4096


class Control(ctypes.Structure):
    """As in layer/layer.cc."""

    _fields_ = (
        *((name, ctypes.c_int64) for name in ("calls", "fault_at", "error", "lasting", "strikes")),
        ("pattern", ctypes.c_char * 64),
    )


class Node:
    """`now` is what a program sees, and `durable` lacks the changes that are `pending`."""

    def __init__(self, content):
        self.now, self.durable, self.pending = content, content.copy(), []

    def change(self, *change):
        self.apply(self.now, *change)
        self.pending.append(change)

    def sync(self):
        for change in self.pending:
            self.apply(self.durable, *change)
        self.pending = []


class File(Node):
    @staticmethod
    def apply(content, offset, data):
        """Without data, `offset` is the new size."""
        content.extend(bytes(max(offset - len(content), 0)))
        content[offset : None if data is None else offset + len(data)] = data or b""

    def fail_to_sync(self, chance):
        if chance.random() < 0.5:
            self.pending = []

    def keep_some(self, chance):
        kept = self.pending[: chance.randint(0, len(self.pending))]
        with_holes = chance.random() < 0.3
        for number, (offset, data) in enumerate(kept, 1):
            if data is None:
                self.apply(self.durable, offset, None)
                continue
            size = chance.randint(0, 2 * len(data)) if number == len(kept) else len(data)
            start, end = offset, offset + min(size, len(data))
            while start < end:
                stop = min(end, start - start % PAGE_BYTES + PAGE_BYTES)
                lost = with_holes and chance.random() < 0.3
                piece = b"" if lost else data[start - offset : stop - offset]
                self.apply(self.durable, stop if lost else start, piece)
                start = stop


class Folder(Node):
    @staticmethod
    def apply(content, removed, added):
        content.pop(removed, None)
        content.update(added)

    def fail_to_sync(self, chance):
        """A file system's own journal writes the names later, or stops taking changes."""

    def keep_some(self, chance):
        del self.pending[chance.randint(0, len(self.pending)) :]
        self.sync()


def read_tree(path):
    """A folder as a dict, and a file as its bytes. Sockets are left out."""
    if not path.is_dir():
        return bytearray(path.read_bytes())
    return {item.name: read_tree(item) for item in path.iterdir() if not item.is_socket()}


def write_tree(path, tree):
    if isinstance(tree, dict):
        path.mkdir()
        for name, item in tree.items():
            write_tree(path / name, item)
    else:
        path.write_bytes(tree)


def as_node(tree):
    is_folder = isinstance(tree, dict)
    return Folder({name: as_node(item) for name, item in tree.items()}) if is_folder else File(tree)


def as_tree(node):
    return {k: as_tree(v) for k, v in node.now.items()} if isinstance(node, Folder) else node.now


def after_power_cut(node, chance):
    """With no `chance`, nothing that is unsynced is left."""
    if chance:
        node.keep_some(chance)
        node.pending = []
    if isinstance(node, File):
        return node.durable
    return {name: after_power_cut(item, chance) for name, item in node.durable.items()}


class FaultyDisk:
    """Lies under `folder`, for each program that runs with `env`."""

    def __init__(self, folder, program, chance):
        self.folder, self.chance = folder, chance
        self.journal, control = folder.with_name("journal"), folder.with_name("control")
        control.write_bytes(bytes(ctypes.sizeof(Control)))
        with control.open("r+b") as file:
            self.control = Control.from_buffer(mmap.mmap(file.fileno(), 0))
        layer = Path(program).parents[1] / "tests" / "libfaulty_layer.so"
        assert layer.exists(), "Run the tests with ./dev test"
        self.env = {
            "LD_PRELOAD": str(layer),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "FAULTY_FOLDER": str(folder),
            "FAULTY_CONTROL": str(control),
            "FAULTY_JOURNAL": str(self.journal),
        }
        # A pattern of paths, for showing that the tests would notice a missing sync.
        self.ignored_syncs = ""
        self.faults = []
        self.settle()

    def fail(self, call, error, lasting=False, pattern="*"):
        """Makes the `call`th call from now fail, or KILL the process.

        Only those count that could fail so, and whose "name path" matches `pattern`.
        """
        control = self.control
        control.fault_at = control.calls = control.strikes = 0
        control.error, control.lasting, control.pattern = error, lasting, pattern.encode()
        control.fault_at = call

    def mend(self):
        """Returns whether the fault had struck."""
        self.control.fault_at = 0
        return self.control.strikes > 0

    # The rest require that no program is running.

    def settle(self):
        """Takes the folder as it stands to be durable."""
        self.journal.write_bytes(b"")
        self.root = as_node(self.read())

    def read(self):
        return {self.folder.name: read_tree(self.folder)} if self.folder.exists() else {}

    def catch_up(self):
        """Replays the journal. The program must have ended by itself, or at a fault."""
        with self.journal.open("rb") as journal:
            while line := journal.readline():
                event, path, argument, size = line.decode().split("\t")
                self.replay(event, Path(path), argument, journal.read(int(size)))
        self.journal.write_bytes(b"")
        if as_tree(self.root) != self.read():
            raise RuntimeError("A change to the folder has escaped the faulty layer")

    def cut_power(self, keep_some=True):
        self.catch_up()
        keep_some = keep_some and self.chance.random() < 0.6
        left = after_power_cut(self.root, self.chance if keep_some else None)
        shutil.rmtree(self.folder, ignore_errors=True)
        for tree in left.values():
            write_tree(self.folder, tree)
        self.root = as_node(self.read())

    def find(self, path):
        node = self.root
        for name in path.parts:
            node = node.now[name]
        return node

    def replay(self, event, path, argument, data):
        match event:
            case "fault":
                self.faults.append(f"{argument} {path}")
            case "write" | "resize":
                self.find(path).change(int(argument), data if event == "write" else None)
            case "sync":
                if not fnmatch(str(path), self.ignored_syncs):
                    self.find(path).sync()
            case "failed-sync":
                self.find(path).fail_to_sync(self.chance)
            case "create" | "mkdir":
                made = as_node(bytearray() if event == "create" else {})
                self.find(path.parent).change(None, {path.name: made})
            case "remove":
                self.find(path.parent).change(path.name, {})
            case "link" | "rename":
                source = Path(argument)
                added, removed = {path.name: self.find(source)}, None
                if event == "rename" and source.parent == path.parent:
                    removed = source.name
                elif event == "rename":
                    self.find(source.parent).change(source.name, {})
                self.find(path.parent).change(removed, added)
