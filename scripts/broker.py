"""A real redis-server that keeps nothing on disk, for the cluster's tests, stress test and benchmark."""

import contextlib
import socket
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import orjson

from scripts.command import wait_for


class Broker:
    def __init__(self, folder: Path, host: str, options: Sequence[str], *, tls: bool) -> None:
        with socket.create_server((host, 0)) as probe:
            self.port: int = probe.getsockname()[1]
        self.host = host
        self.url = f"{'rediss' if tls else 'redis'}://{host}:{self.port}"
        ports = ["--port", "0", "--tls-port", str(self.port)] if tls else ["--port", str(self.port)]
        self._arguments = ["--bind", host, *ports, "--save", "", "--dir", str(folder), *options]
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(["redis-server", *self._arguments], stdout=subprocess.DEVNULL)
        wait_for(self._listens)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def call(self, *command: str) -> object:
        line = ["redis-cli", "-h", self.host, "-p", str(self.port), "--json", *command]
        return orjson.loads(subprocess.run(line, capture_output=True, check=True).stdout)

    def _listens(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"redis-server exited with {self.process.returncode}")
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0


@contextlib.contextmanager
def open_broker(folder: Path, *options: str, host: str = "127.0.0.1", tls: bool = False) -> Iterator[Broker]:
    broker = Broker(folder, host, options, tls=tls)
    try:
        yield broker
    finally:
        broker.stop()
