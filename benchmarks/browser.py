"""The app in Chromium, beside the obvious app and an empty one. Run with `python -m benchmarks.browser`.

A time ends when the page has been redrawn and a screenshot of it has come back.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.orders import orders
from benchmarks.reading import as_csv
from benchmarks.timing import best_of, duration, print_table
from tests.browser.driver import Visitor, chromium, serve

APPS = Path(__file__).parent / "apps"
ROUNDS = 3


def start(app=None):
    return serve(command=app and [sys.executable, "-m", "streamlit", "run", str(APPS / f"{app}.py")])


def painted(visitor, action, *args):
    def act():
        action(*args)
        visitor.page.screenshot(type="jpeg", quality=1)

    return best_of(1, act)[0]


def cold_start(browser, app):
    """From the command to the first page, whole."""
    began = time.perf_counter()
    with start(app) as server:
        visitor = Visitor(browser, server.url)
        visitor.page.screenshot(type="jpeg", quality=1)
        seconds = time.perf_counter() - began
        visitor.leave()
    return seconds


def upload_and_change(browser, app, file):
    with start(app) as server:
        visitor = Visitor(browser, server.url)
        time.sleep(2)  # as long as it takes to find a file
        upload = painted(visitor, visitor.upload, file)
        assert max(trace["size"] or 0 for trace in visitor.chart("residual_chart")) > 1_000
        changes = [painted(visitor, visitor.remove, "features", f"measure_{index}") for index in (0, 1, 2)]
        visitor.leave()
    return upload, median(changes)


def main():
    times = {None: [], "peer": []}
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "orders.csv"
        file.write_bytes(as_csv(orders(200_000)))
        for _ in range(ROUNDS):
            times[None].append((*upload_and_change(browser, None, file), cold_start(browser, None)))
            times["peer"].append((*upload_and_change(browser, "obvious", file), cold_start(browser, "empty")))
    ours, theirs = ([median(each) for each in zip(*rounds, strict=True)] for rounds in times.values())
    ratios = [f"{theirs[at] / ours[at]:.1f}x faster" for at in (0, 1)] + [f"{ours[2] / theirs[2]:.1f}x as long"]
    print_table(
        ["From", "regcore", "The other app", "Ratio", "Target"],
        zip(
            ["Upload to painted chart", "Changing a feature to repainted chart", "Cold start to first page"],
            map(duration, ours),
            map(duration, theirs),
            ratios,
            ["4x", "8x", "2x at most"],
            strict=True,
        ),
    )


if __name__ == "__main__":
    main()
