"""Stand-ins on loopback for what a real Neo4j will not do: a wire to watch or cut, and a server with faults."""

import contextlib
import socket
import threading


class Listener:
    """Hands each connection to `serve`, on a thread of its own."""

    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self.connections = 0
        self.heard = b""
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.socket.accept()
                self.connections += 1
                threading.Thread(target=self.run, args=[client], daemon=True).start()

    def run(self, client):
        with client, contextlib.suppress(OSError):
            self.serve(client)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()


class Relay(Listener):
    """Passes bytes to the real server and back. It cuts the wire the first time that the client says `cut_at`."""

    def __init__(self, port, cut_at=None):
        self.target, self.cut_at = port, cut_at
        super().__init__()

    def serve(self, client):
        with socket.create_connection(("127.0.0.1", self.target)) as server:
            threading.Thread(target=self.answer, args=[server, client], daemon=True).start()
            while data := client.recv(65536):
                self.heard += data
                if self.cut_at and self.cut_at in data:
                    self.cut_at = None
                    break
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    @staticmethod
    def answer(server, client):
        with contextlib.suppress(OSError):
            while data := server.recv(65536):
                client.sendall(data)


class Spoiler(Relay):
    """Passes a reply that holds `word` only up to that word. Then comes `instead`, or if that is None it hangs up."""

    def __init__(self, port, word, instead):
        self.word, self.instead = word, instead
        super().__init__(port)

    def answer(self, server, client):
        with contextlib.suppress(OSError):
            while data := server.recv(65536):
                before, found, _ = data.partition(self.word)
                client.sendall(before)
                if found and self.instead is None:
                    client.shutdown(socket.SHUT_RDWR)
                elif found:
                    client.sendall(self.instead)
                    return


class Scripted(Listener):
    """Answers each write of the client with the next of `replies`, then stalls. A reply of None hangs up."""

    def __init__(self, *replies):
        self.replies = replies
        super().__init__()

    def serve(self, client):
        for reply in self.replies:
            if reply is None:
                client.shutdown(socket.SHUT_WR)
                break
            self.heard += client.recv(65536)
            client.sendall(reply)
        while data := client.recv(65536):
            self.heard += data


def text(value):
    return bytes([0xD0, len(value)]) + value.encode()


def message(tag, field):
    body = bytes([0xB1, tag]) + field
    return len(body).to_bytes(2) + body + b"\0\0"


def summary(tag=0x70, **entries):
    """A SUCCESS unless `tag` says otherwise. Values are strings, or bytes of PackStream."""
    pairs = (text(key) + (value if isinstance(value, bytes) else text(value)) for key, value in entries.items())
    return message(tag, bytes([0xA0 + len(entries)]) + b"".join(pairs))
