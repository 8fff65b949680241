"""What the benchmarks share."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The shortest time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def show(work: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    print(f"{work}: {theirs / ours:.1f}x {peer} ({ours:.3g} s against {theirs:.3g} s){note and '; '}{note}", flush=True)


def peak_gb() -> float:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
