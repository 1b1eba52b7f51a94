"""Which faults come, in what order and when. All of it follows from the seed."""

import random
from dataclasses import dataclass
from enum import StrEnum

from crawler.store.chunk import CHUNK_SIZE
from scripts.faults.processes import Role

_ON_THE_HEELS = 0.15


class Harm(StrEnum):
    KILL = "kill"
    FREEZE = "freeze"


@dataclass(frozen=True, kw_only=True)
class Fault:
    harm: Harm
    role: Role
    pages: int | None  # to let by once work is going again. None does not wait for that, and so hits a recovery
    seconds: float  # to wait after those
    draw: float  # from 0 to 1, for whatever else is left to chance, such as which renderer

    @property
    def name(self) -> str:
        return f"{self.harm} {self.role}"


def plan(count: int, *, seed: str, roles: list[Role]) -> list[Fault]:
    """Kinds are dealt like cards, so that a short run has as many different ones as it can."""
    chance = random.Random(seed)
    kinds = [(harm, role) for harm in Harm for role in roles]
    faults: list[Fault] = []
    while len(faults) < count:
        for harm, role in chance.sample(kinds, len(kinds)):
            early = chance.random() < _ON_THE_HEELS
            # Any place in a chunk, and any instant in a page or a start-up.
            pages, seconds = (
                (None, chance.uniform(0, 1)) if early else (chance.randint(0, CHUNK_SIZE), chance.uniform(0, 0.05))
            )
            faults.append(Fault(harm=harm, role=role, pages=pages, seconds=seconds, draw=chance.random()))
    return faults[:count]
