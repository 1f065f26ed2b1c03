"""Times every feature through the package and through the app. Run with `python -m benchmarks`."""

from benchmarks import browser, package, tour
from benchmarks.timing import best_of

for part in (package, tour, browser):
    seconds, _ = best_of(1, part.main)
    print(f"{part.__name__} took {seconds / 60:.1f} minutes.\n", flush=True)
