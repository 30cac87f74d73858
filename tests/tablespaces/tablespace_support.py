"""Generated folders, and a client of Splout's REST API."""

import base64
import http.client
import json
import subprocess
import time
from urllib.parse import urlencode

KEYS = [f"k{i:02}" for i in range(40)]
# Runs for hours, in little memory.
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"

_generated = {}


def run(colonnade, *args, cwd=None):
    """Runs `colonnade tablespace ARGS` with no --db."""
    return subprocess.run(
        [colonnade.program, "tablespace", *map(str, args)],
        capture_output=True,
        text=True,
        env=colonnade.env,
        cwd=cwd or colonnade.db.parent,
        timeout=120,
        check=False,
    )


def generate_shop(colonnade, output, edition):
    """Makes OUTPUT/shop: 4 partitions of `sales`, with 5 rows a key, and `meta` copied to each.

    Every row holds `edition`, so that an answer shows which folder it came from.
    """
    output.mkdir(parents=True)
    sales, meta, descriptor = (output / name for name in ("sales.tsv", "meta.tsv", "shop.json"))
    sales.write_text("".join(f"{key}\t{n}\t{edition}\n" for key in KEYS for n in range(5)))
    meta.write_text(f"{edition}\n")

    def table(name, schema, path, **more):
        return {"name": name, "schema": schema, "tableInputs": [{"paths": [str(path)]}], **more}

    shop = {
        "name": "shop",
        "nPartitions": 4,
        "partitionedTables": [
            table("Sales", "item:string,N:int,edition:int", sales, partitionFields="item")
        ],
        "replicateAllTables": [table("meta", "edition:int", meta)],
    }
    descriptor.write_text(json.dumps(shop))
    done = run(colonnade, "generate", "-tf", descriptor, "-o", output / "out")
    assert done.returncode == 0, done.stderr
    return output / "out" / "shop"


def shared_editions(colonnade, tmp_path_factory):
    """The folders of the editions 1 and 2 of `shop`. Tests share them, and must not change them."""
    if not _generated:
        root = tmp_path_factory.mktemp("editions")
        _generated.update({n: generate_shop(colonnade, root / str(n), n) for n in (1, 2)})
    return _generated


def wait_until(check):
    """Returns the first true result of `check`."""
    deadline = time.monotonic() + 60
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def version_folders(db):
    return sorted(path.name for path in (db / "tablespaces").iterdir())


class Splout:
    """One connection. For one thread."""

    def __init__(self, server, login=None):
        self.connection = http.client.HTTPConnection(server.host, server.ports["http"], timeout=100)
        self.headers = {}
        if login:
            self.headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()

    def send(self, method, path, body=None, headers=None, **parameters):
        if parameters:
            path += "?" + urlencode(parameters, doseq=True)
        if body is not None and not isinstance(body, str):
            body = json.dumps(body)
        self.connection.request(method, "/api/" + path, body, self.headers | (headers or {}))

    def receive(self):
        response = self.connection.getresponse()
        response.body = response.read()
        return response

    def raw(self, *args, **parameters):
        self.send(*args, **parameters)
        return self.receive()

    def call(self, *args, **parameters):
        response = self.raw(*args, **parameters)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def refusal(self, *args, **parameters):
        """Returns the status and the message."""
        response = self.raw(*args, **parameters)
        return response.status, json.loads(response.body)["error"]["message"]

    def get(self, path, **parameters):
        return self.call("GET", path, **parameters)

    def query(self, sql, tablespace="shop", **parameters):
        return self.get(f"query/{tablespace}", sql=sql, **parameters)

    def rows(self, sql, tablespace="shop", **parameters):
        reply = self.query(sql, tablespace, **parameters)
        assert reply["error"] is None
        return [tuple(row.values()) for row in reply["result"]]

    def edition(self, tablespace="shop"):
        [(edition,)] = self.rows("SELECT edition FROM meta", tablespace, key="")
        return edition

    def try_deploy(self, folders, wait="true", **fields):
        """`folders` has each tablespace's folder."""
        body = [{"tablespace": k, "data_uri": str(v), **fields} for k, v in folders.items()]
        return self.call("POST", "deploy", body, wait=wait)

    def deploy(self, **folders):
        reply = self.try_deploy(folders)
        assert reply["error"] is None
        return reply["version"]

    def rollback(self, **versions):
        body = [{"tablespace": name, "version": number} for name, number in versions.items()]
        return self.call("POST", "rollback", body)

    def versions(self, tablespace="shop"):
        return [int(number) for number in self.get(f"tablespace/{tablespace}/versions")]

    def outcome(self, version):
        """Waits for a deploy to end, and returns `finished` or `failed` and its last message."""

        def ended():
            deployments = self.get("deployments")
            for kind in ("finished", "failed"):
                for deployment in deployments[kind + "Deployments"]:
                    if deployment["version"] == version:
                        return kind, deployment["logMessages"][-1]
            return None

        return wait_until(ended)
