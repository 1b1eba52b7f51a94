"""Checks on child processes that they cannot make on themselves."""

import contextlib

import psutil

LARGEST_RENDERER = 2 * 2**30  # bytes. The limit on its script heap does not cover buffers or the document


def is_frozen(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.status() == psutil.STATUS_STOPPED
    return False


def check_family(pid: int) -> bool:
    """Kills any renderer that is eating the machine's memory. False if one of the family has been frozen."""
    with contextlib.suppress(psutil.Error):
        family = [root := psutil.Process(pid), *root.children(recursive=True)]
        for process in family[1:]:
            with contextlib.suppress(psutil.Error):
                if process.memory_info().rss > LARGEST_RENDERER and "--type=renderer" in " ".join(process.cmdline()):
                    process.kill()
        return not any(map(is_frozen, family))
    return True
