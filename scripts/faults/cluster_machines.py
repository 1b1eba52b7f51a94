"""Machines for workers: network namespaces, each with one cable to the broker and one to the site."""

import subprocess
from pathlib import Path

import psutil

from scripts.command import Command, wait_for

NETWORKS = {"broker": "10.77.1", "site": "10.77.2"}
BROKER_HOST, SITE_HOST = (f"{network}.1" for network in NETWORKS.values())


def _ip(line: str, *before: str) -> None:
    subprocess.run([*before, "ip", *line.split()], check=True)


def lay_networks() -> None:
    links = subprocess.run(["ip", "-o", "address"], capture_output=True, check=True).stdout
    if links:  # a new namespace has no address at all, not even on loopback
        raise RuntimeError("this is not a new network namespace, and must not be changed")
    _ip("link set dev lo up")
    for name, network in NETWORKS.items():
        _ip(f"link add name to-{name} type bridge")
        _ip(f"address add {network}.1/24 dev to-{name}")
        _ip(f"link set dev to-{name} up")


class Machine:
    def __init__(self, number: int, folder: Path, arguments: list[str]) -> None:
        self._number = number
        self._arguments = arguments
        self._holder = subprocess.Popen(["unshare", "--net", "sleep", "infinity"])
        namespace = Path(f"/proc/{self._holder.pid}/ns/net")
        wait_for(lambda: namespace.readlink() != Path("/proc/self/ns/net").readlink())
        inside = ["nsenter", f"--net={namespace}"]
        _ip("link set dev lo up", *inside)
        for name, network in NETWORKS.items():
            _ip(f"link add name {name}{number} type veth peer name to-{name} netns {self._holder.pid}")
            _ip(f"link set dev {name}{number} master to-{name} up")
            _ip(f"address add {network}.{number + 10}/24 dev to-{name}", *inside)
            _ip(f"link set dev to-{name} up", *inside)
        folder.mkdir()
        self.command = Command(folder)
        self.command.program[:0] = inside
        self.start()

    def start(self) -> None:
        self.worker: psutil.Popen = self.command.spawn(*self._arguments)

    def plug(self, *names: str, plugged: bool) -> None:
        """Off the bridge, and not down: neither end is told, and packets just vanish."""
        for name in names:
            _ip(f"link set dev {name}{self._number} {f'master to-{name}' if plugged else 'nomaster'}")
