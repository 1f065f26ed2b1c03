"""What the benchmarks share: timing, peak memory, and printing a Markdown table."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any


def best_of(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest time in seconds, and the last result."""
    seconds = []
    for _ in range(runs):
        began = perf_counter()
        result = work()
        seconds.append(perf_counter() - began)
    return min(seconds), result


def measure(work: Callable[[], Any], process: int | str = "self") -> tuple[float, float]:
    """Seconds, and the most memory in MB that the process held meanwhile. Needs Linux."""
    folder = Path("/proc") / str(process)
    (folder / "clear_refs").write_text("5")  # resets the high-water mark
    seconds, _ = best_of(1, work)
    return seconds, int(re.findall(r"VmHWM:\s+(\d+)", (folder / "status").read_text())[0]) / 1024


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.{1 if seconds < 0.01 else 0}f} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
