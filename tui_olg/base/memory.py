"""Refusing work that would not fit, before it starts.

psutil sees the whole machine. A container or a cluster's job is killed at its cgroup's limit.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tui_olg.base.errors import InputError

ALWAYS_FITS = 64e6  # bytes, which are not worth asking the system about
CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# A group's limit, its use, and the parts of that use which the system can take back.
VERSION_2 = "memory.max", "memory.current", ("active_file", "inactive_file")
VERSION_1 = (
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)


def available_bytes() -> float:
    """What this process may still take: the least of free memory, ulimit -v and its cgroups."""
    import psutil

    process = psutil.Process()
    limits = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - process.memory_info().vms)
    with suppress(OSError):  # Linux only
        limits.extend(_room_in_cgroups(own_use=process.memory_info().rss))
    return max(0, min(limits))


def cgroups(controller: str) -> Iterator[tuple[Path, int]]:
    """This process's group and each above it, with their version. Slurm limits one further up.

    A container sees its own group at the root, under a path that is not there, so the root counts.
    """
    for line in MEMBERSHIP.read_text(errors="surrogateescape").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root, version = (CGROUPS / controller, 1) if controllers else (CGROUPS, 2)
            own = Path(path.lstrip("/"))
            yield from ((root / part, version) for part in (own, *own.parents))


def _room_in_cgroups(own_use: int) -> Iterator[int]:
    for group, version in cgroups("memory"):
        limit, use, cache = VERSION_1 if version == 1 else VERSION_2
        with suppress(OSError, ValueError):  # no such group, or its limit is "max"
            yield int((group / limit).read_text()) - max(own_use, _in_use(group, use, cache))


def _in_use(group: Path, use: str, cache: tuple[str, ...]) -> int:
    """What all the group's processes hold, or 0 where it does not say."""
    with suppress(OSError, ValueError):
        figures = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        return int((group / use).read_text()) - sum(int(figures.get(name, 0)) for name in cache)
    return 0


def fits(size: float) -> bool:
    return size <= ALWAYS_FITS or size <= available_bytes()


def require_memory(size: float, work: str, way_round: str) -> None:
    if not fits(size):
        raise InputError(
            f"{work} needs about {size / 1e9:,.2f} GB of memory, and "
            f"{available_bytes() / 1e9:,.2f} GB is free; ",
            way_round,
        )
