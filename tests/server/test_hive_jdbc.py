"""Hive's own JDBC driver, which Beeline and DBeaver use."""

import os
import subprocess
from pathlib import Path

import pytest
from server_support import ENDLESS

DRIVER_VERSION = "4.0.1"
ANSWERS = """\
inserted 2 in shop
rows [[1, 1.25, it's, 2020-01-31 08:05:00.0], [2, null, null, null]]
again [[1], [2]]
error 10001 42S02
valid true
catalogs []
schemas [[default], [shop]]
kinds [[TABLE], [VIEW]]
tables [[cheap, VIEW], [sales, TABLE]]
views [[cheap]]
columns [[price, 3, 6, 2], [item, 12, 9, 3]]
keys [[id, 1]]
references []
functions [[explode, 2]]
type STRING 12
"""


@pytest.fixture
def driver():
    jar = Path(os.environ["COLONNADE_CACHE"], "jars", f"hive-jdbc-{DRIVER_VERSION}-standalone.jar")
    if not jar.exists():
        artifact = f"-Dartifact=org.apache.hive:hive-jdbc:{DRIVER_VERSION}:jar:standalone"
        fetch = ["mvn", "--batch-mode", "--quiet", "dependency:copy", artifact]
        subprocess.run([*fetch, f"-DoutputDirectory={jar.parent}"], check=True)
    return jar


def test_jdbc_in_each_transport(serve, driver):
    server = serve(users={"ann": ("secret", "admin")})
    url = f"jdbc:hive2://{server.host}:{server.ports['hive']}/default"
    urls = [url, f"{url};auth=noSasl", f"{url};transportMode=http;httpPath=cliservice"]
    client = Path(__file__).with_name("JdbcClient.java")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", driver, client, ENDLESS, *urls]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.stdout == ANSWERS + "timed out\n" + ANSWERS * 2, done.stderr
