"""The visitor's solver runs. The Solvers page, shared links and the report all go through here."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pages.parts.memo import Memo
from pages.parts.session import Workspace
from pages.parts.show import literal, progress
from regcore.fitting import Fit
from regcore.limits import LIMITS
from regcore.notices import quoted
from regcore.solvers.solution import Solution
from regcore.studies.race import Race, race_on, timed
from regcore.studies.race.adviser import Advice, advise
from regcore.studies.race.presets import preset_runs, suitable_presets
from regcore.studies.race.runs import Run, Runs

T = TypeVar("T")
_FIRST_SECONDS = 2


@dataclass
class Lineup:
    """`runs` is the visitor's own race. While it is empty, the race is `preset`, which follows the model.

    seconds: each run's time budget.
    editing: the position of the run in the editor.
    set_aside: the visitor's own race, while they look at a preset.
    """

    runs: Runs = ()
    preset: str | None = None
    seconds: int = min(_FIRST_SECONDS, LIMITS.max_solver_seconds)
    editing: int = 0
    set_aside: Runs = ()

    def use(self, runs: Runs, editing: int) -> None:
        self.runs, self.editing = runs, editing


def lineup(work: Workspace) -> Lineup:
    return work.state("solvers", Lineup)


def current_preset(work: Workspace, fit: Fit) -> str | None:
    chosen, choices = lineup(work), suitable_presets(fit)
    return None if chosen.runs else chosen.preset if chosen.preset in choices else choices[0]


def current_runs(work: Workspace, fit: Fit) -> Runs:
    return lineup(work).runs or preset_runs(fit, current_preset(work, fit), partial(_advice, work, fit, True))


def current_race(work: Workspace, fit: Fit) -> Race:
    """Only runs whose settings are new are computed, with progress shown."""
    seconds = min(lineup(work).seconds, LIMITS.max_solver_seconds)

    def solve(run: Run) -> Solution:
        def compute() -> Solution:
            with progress(literal(f"Running {quoted(run.name)}…")) as watch:
                return timed(fit, run.solver, watch, seconds)

        return work.derive(fit, ("run", run.solver, seconds), compute)

    race = race_on(fit, current_runs(work, fit), solve, partial(_advice, work, fit))
    # The same race as before has its verdict and diagnoses already.
    return per_race(work, race, "race", None, lambda: race)


def per_race(work: Workspace, race: Race, name: str, choices: Hashable, compute: Callable[[], T]) -> T:
    """Keeps only the latest result of each name, since a picture of a race holds on to all its runs."""
    latest = work.derive(race.fit, ("race view", name), lambda: Memo(1))
    return latest.get((race.runs, *race.solutions.values(), choices), compute)


def _advice(work: Workspace, fit: Fit, standardize: bool) -> Advice:
    return work.derive(fit, ("advice", standardize), lambda: advise(fit, standardize))
