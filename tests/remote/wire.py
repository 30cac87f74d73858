"""The native protocol's frames, written from docs/protocol.md."""

import base64
import contextlib
import socket
import struct
import threading

TIMEOUT_SECONDS = 30
REPLY, FAILURE, WELCOME = 0, 1, 2
INVALID, UNSUPPORTED, LIMIT, DENIED = 0, 3, 4, 9


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def text(value):
    data = str(value).encode()
    return number(len(data)) + data


class Frames:
    def __init__(self, connection):
        connection.settimeout(TIMEOUT_SECONDS)
        self.connection = connection
        self.input = connection.makefile("rb")

    def close(self):
        self.input.close()
        self.connection.close()

    def read_http_head(self):
        return b"".join(iter(lambda: self.input.readline() or b"\r\n", b"\r\n"))

    def send(self, kind, body=b""):
        self.connection.sendall(struct.pack("<IB", len(body), kind) + body)

    def receive(self):
        """Returns the kind and the body, or None at the end."""
        if not (header := self.input.read(5)):
            return None
        length, kind = struct.unpack("<IB", header)
        return kind, self.input.read(length)

    def call(self, kind, body=b""):
        self.send(kind, body)
        return self.receive()

    def error_of(self, kind, body=b""):
        reply_kind, reply = self.call(kind, body)
        return reply[0] if reply_kind == FAILURE else None


@contextlib.contextmanager
def connect(port, login=":", protocol="colonnade/1"):
    """Yields the frames, and the head of the response to the upgrade."""
    with contextlib.closing(Frames(socket.create_connection(("127.0.0.1", port)))) as frames:
        request = (
            "GET /native HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
            f"Upgrade: {protocol}\r\n"
            f"Authorization: Basic {base64.b64encode(login.encode()).decode()}\r\n\r\n"
        )
        frames.connection.sendall(request.encode())
        head = frames.read_http_head()
        if b" 101 " in head:
            assert frames.receive()[0] == WELCOME
        yield frames, head


@contextlib.contextmanager
def mock_server(converse):
    """Yields the URL of a server that opens each session, then calls `converse` with its frames."""

    def serve():
        with contextlib.suppress(OSError):
            while True:
                with contextlib.closing(Frames(listener.accept()[0])) as frames:
                    frames.read_http_head()
                    frames.connection.sendall(b"HTTP/1.1 101 Switching Protocols\r\n\r\n")
                    frames.send(WELCOME, number(1 << 20))
                    frames.receive()
                    frames.send(REPLY, number(7))
                    converse(frames)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"colonnade://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()
