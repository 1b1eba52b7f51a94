"""A program that touches every row of a store, and dies if one lies outside the file."""

import sys

import lmdb


def read_through(path: str) -> None:
    with lmdb.open(path, readonly=True, max_dbs=64, lib_version=0) as env, env.begin() as txn:
        for name, _ in list(txn.cursor()):
            for _ in txn.cursor(env.open_db(name, txn=txn, create=False)):
                pass
        # A compact copy also walks the list of free pages, which writers need and no cursor reaches.
        with open("/dev/null", "wb") as nowhere:  # noqa: PTH123
            env.copyfd(nowhere.fileno(), compact=True, txn=txn)


if __name__ == "__main__":
    read_through(sys.argv[1])
