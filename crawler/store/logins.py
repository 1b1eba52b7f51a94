"""Logins as people made them, and each job's own copy as its visits have refreshed it."""

from typing import Any

from msgspec.structs import replace

from crawler.model.checkpoint import Answer
from crawler.model.job import Wait
from crawler.model.visit import Login
from crawler.store import codec
from crawler.store.codec import NUMBER, job_prefix
from crawler.store.jobs import announce_change, jobs_in, save_job
from crawler.store.tables import Store, Transaction
from crawler.store.waits import answer_wait

_NO_JOB = 0


def _key(job: int, name: str) -> bytes:
    return NUMBER.pack(job) + codec.digest(name)


def save_login(store: Store, name: str, state: dict[str, Any], now: float) -> int:
    """Returns how many items were waiting for it, and now go on."""
    released = 0
    with store.write() as txn:
        _forget(txn, name)
        txn.put("logins", _key(_NO_JOB, name), codec.encode(Login(name, now, state)))
        for job in jobs_in(txn):
            waiting = job.waiting
            for _, key in list(txn.scan("holds", job_prefix(job))):
                wait = codec.decode(txn.need("waits", codec.wait_key(job.id, key.decode())), Wait)
                if wait.login == name:
                    answer_wait(txn, job, wait, Answer(approved=True), now)
            released += waiting - job.waiting
            save_job(txn, job)
    return released


def all_logins(store: Store) -> dict[str, Login]:
    with store.read() as txn:
        logins = [codec.decode(value, Login) for _, value in txn.scan("logins", NUMBER.pack(_NO_JOB))]
    return {login.owner: login for login in sorted(logins, key=lambda login: login.owner)}


def remove_login(store: Store, name: str) -> bool:
    with store.write() as txn:
        return _forget(txn, name)


def _forget(txn: Transaction, name: str) -> bool:
    for job in jobs_in(txn):
        txn.delete("logins", _key(job.id, name))
    announce_change(txn)
    return txn.delete("logins", _key(_NO_JOB, name))


def login_for(store: Store, job: int, name: str) -> Login | None:
    with store.read() as txn:
        stored = txn.get("logins", _key(job, name)) or txn.get("logins", _key(_NO_JOB, name))
        return replace(codec.decode(stored, Login), owner=f"{store.path.absolute()}:{job}:{name}") if stored else None


def signed_in_at(txn: Transaction, name: str) -> float | None:
    stored = txn.get("logins", _key(_NO_JOB, name))
    return codec.decode(stored, Login).signed_in_at if stored else None


def refresh_login(txn: Transaction, job: int, name: str, login: Login) -> None:
    if signed_in_at(txn, name) == login.signed_in_at:  # else a person has signed in, or out, since
        txn.put("logins", _key(job, name), codec.encode(login))
