"""A new prefix in the bucket of the tests' own S3 server."""

import os
import re
import uuid

from pyarrow import fs


def storage_of(cluster_url):
    return re.search(r"storage=([^&]+)", cluster_url)[1]


class Prefix:
    def __init__(self, url):
        self.url = url
        self.path = url.removeprefix("s3://")
        self.s3 = fs.S3FileSystem(
            endpoint_override=os.environ["AWS_ENDPOINT_URL"],
            access_key=os.environ["AWS_ACCESS_KEY_ID"],
            secret_key=os.environ["AWS_SECRET_ACCESS_KEY"],
            region=os.environ["AWS_REGION"],
            allow_delayed_open=True,
        )

    @classmethod
    def beside(cls, cluster_url):
        return cls(f"{storage_of(cluster_url).rpartition('/')[0]}/p{uuid.uuid4().hex}")

    def put(self, name, data):
        with self.s3.open_output_stream(f"{self.path}/{name}", compression=None) as out:
            out.write(data.encode() if isinstance(data, str) else data)

    def remove(self, name):
        self.s3.delete_file(f"{self.path}/{name}")

    def names(self, folder):
        below = fs.FileSelector(f"{self.path}/{folder}", allow_not_found=True, recursive=True)
        files = (info for info in self.s3.get_file_info(below) if info.is_file)
        return sorted(info.path.removeprefix(f"{self.path}/") for info in files)
