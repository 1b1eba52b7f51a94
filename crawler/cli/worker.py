"""The command that lends this machine's tabs to a cluster."""

import signal
from typing import Annotated

import structlog
import trio
from cyclopts import Parameter

from crawler.cli.logs import set_up_logs
from crawler.cli.options import Log
from crawler.cluster.address import check_address
from crawler.cluster.worker import Lender
from crawler.net.client import open_client
from crawler.operations.submit import Options
from crawler.visitor.local import LocalVisitor, open_visitor

_REST_SECONDS = 30


def worker(
    address: Annotated[str, Parameter(help="The broker: redis://HOST:PORT, or rediss:// for TLS.")],
    /,
    *,
    tabs: Annotated[int, Parameter(help="How many pages load at once.")] = 3,
    public_only: Annotated[bool, Parameter(help="Refuse private addresses, even those that a job lists.")] = False,
    log: Log = "auto",
) -> int:
    """Lend this machine's tabs to a cluster.

    The broker's password goes in the address, or in CRAWLER_CLUSTER_PASSWORD. SIGTERM or Ctrl-C lets the pages that are
    loading finish, and a second one stops at once.
    """
    check_address(address)
    Options(tabs=tabs)
    set_up_logs("lines" if log == "auto" else log)
    return trio.run(_lend, address, tabs, public_only)


async def _lend(address: str, tabs: int, public_only: bool) -> int:
    log, status = structlog.get_logger(), 0
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with open_client() as client, open_visitor(client) as visitor, trio.open_nursery() as nursery:
            lender = Lender(address, visitor, tabs=tabs, public_only=public_only)

            async def stop_on_signals() -> None:
                nonlocal status
                await anext(signals)
                log.info("draining", visits=len(lender.working))
                lender.drain()
                status = 128 + await anext(signals)
                nursery.cancel_scope.cancel()

            nursery.start_soon(stop_on_signals)
            nursery.start_soon(_rest_readers, visitor, lender)
            log.info("lending tabs", worker=lender.name, tabs=tabs)
            await lender.run()
            nursery.cancel_scope.cancel()
    return status


async def _rest_readers(visitor: LocalVisitor, lender: Lender) -> None:
    while True:
        await trio.sleep(_REST_SECONDS)
        if not lender.working:
            await visitor.readers.close()
