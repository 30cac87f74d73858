"""Generates tablespaces with the real program, and reads their partitions back."""

import json

from serving_support import Reader


class Tablespace:
    def __init__(self, folder, messages):
        self.folder = folder
        self.messages = messages
        self.entries = json.loads((folder / "partition-map").read_text())["partitionEntries"]
        self.bounds = [entry["max"] for entry in self.entries[:-1]]
        self.files = [folder / "store" / f"{entry['shard']}.db" for entry in self.entries]

    def shard_of(self, key):
        return sum(bound.encode() < key.encode() for bound in self.bounds)

    def rows(self, sql="SELECT * FROM t", shard=None):
        with Reader(self.files) as reader:
            return [tuple(row.values()) for row in reader.rows(sql, shard=shard, rows=10**6)]

    def by_shard(self, sql="SELECT * FROM t ORDER BY rowid"):
        return [self.rows(sql, shard) for shard in range(len(self.files))]


class Generator:
    """Makes the tablespace `s`, whose first table is `t`, in a test's folder."""

    def __init__(self, colonnade, folder):
        self.colonnade = colonnade
        self.folder = folder
        self.output = folder / "out"
        self.count = 0

    def file(self, content, name=None):
        self.count += 1
        path = self.folder / (name or f"file{self.count}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    def text(self, content, **specs):
        return {"paths": [self.file(content)], "inputSpecs": specs}

    def table(self, *inputs, name="t", schema="k:string,v:int", key="k", **fields):
        inputs = [self.text(item) if isinstance(item, str) else item for item in inputs]
        table = {"name": name, "schema": schema, "partitionFields": key, "tableInputs": inputs}
        return table | fields

    def flags(self, tables, partitions=1, **fields):
        descriptor = {"name": "s", "nPartitions": partitions, "partitionedTables": tables} | fields
        return ["-tf", self.file(json.dumps(descriptor)), "-o", self.output]

    def run(self, *tables, flags=(), **fields):
        done = self.colonnade.run("tablespace generate", *self.flags(tables, **fields), *flags)
        assert done.stdout == ""
        return Tablespace(self.output / "s", done.stderr)

    def fails(self, *tables, flags=(), **fields):
        return self.colonnade.fails("tablespace generate", *self.flags(tables, **fields), *flags)

    def simple(self, *flags):
        names = ["-tb", "s", "-t", "t", "-o", self.output]
        done = self.colonnade.run("tablespace simple-generate", *names, *flags)
        return Tablespace(self.output / "s", done.stderr)
