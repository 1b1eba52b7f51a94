"""A worker: a process, on any machine, that lends its tabs to a cluster."""

from msgspec import Struct


class Worker(Struct, frozen=True):
    name: str
    tabs: int  # none while it drains
    busy: int  # how many of them hold this supervisor's pages
