"""The visitor's report, with their own way of holding out rows and their own race."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import regcore
from pages.parts.checks.splitting import current_split
from pages.parts.race.lineup import current_runs, lineup
from pages.parts.session import Workspace
from regcore.fitting import Fit
from regcore.limits import LIMITS
from regcore.notices import RegcoreError
from regcore.solvers.solution import Solution
from regcore.studies.race import race_on, timed
from regcore.studies.race.runs import Run


def report_builder(work: Workspace, fit: Fit) -> Callable[[], str]:
    """A function for a download button. It runs on another thread, so it draws nothing."""
    split, seconds = current_split(fit), min(lineup(work).seconds, LIMITS.max_solver_seconds)
    source, threshold = work.source.title, min(work.threshold, 1.0)

    def solve(run: Run) -> Solution:
        return work.derive(
            fit, ("run", run.solver, seconds), partial(timed, fit, run.solver, seconds=seconds)
        )

    def build() -> str:
        validation = None
        with suppress(RegcoreError):  # Too few rows to hold any out still deserve a report.
            validation = regcore.validate(fit, split)
        race = race_on(fit, current_runs(work, fit), solve)
        return regcore.to_html(fit, source=source, threshold=threshold, validation=validation, race=race)

    return build
