"""Applying a repair, seeing what it changed, and taking it back."""

from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from pages.parts.session import workspace
from pages.parts.show import literal, refusals
from pages.parts.text_table import show_text_table
from regcore.design.spec import Spec
from regcore.fitting import Fit
from regcore.notices import counted
from regcore.studies.checks import Repair
from regcore.studies.checks.changes import before_and_after
from regcore.studies.checks.repairs import leave_out

_TERMS_IN_VIEW = 4
# A repair's button may be far down the page. The count makes the script new, so that it runs again.
_SCROLL = """<script>/* %d */
document.querySelector(".st-key-last_repair")?.scrollIntoView({block: "center"})</script>"""


class Step(NamedTuple):
    label: str
    before: Spec
    after: Spec


@dataclass
class History:
    """The repairs that led to the model in view, and that model."""

    steps: list[Step] = field(default_factory=list)
    seen: Spec | None = None
    applied: int = 0

    def follow(self, spec: Spec) -> None:
        """Rows left out from a chart count as a repair. Any other change by hand starts afresh."""
        last, self.seen = self.seen, spec
        if last is None or last == spec:
            return
        if last.replace(leave_out=spec.leave_out) == spec and {*last.leave_out} < {*spec.leave_out}:
            self.steps.append(Step(leave_out(last, spec.leave_out).label, last, spec))
        else:
            self.steps.clear()


def offer(repair: Repair, key: str, first: bool) -> None:
    spec = workspace().spec
    step = Step(repair.label, spec, repair.applied_to(spec))
    with st.container(gap="xxsmall"):
        st.button(
            literal(repair.label),
            key=key,
            type="primary" if first else "secondary",
            icon=":material/build:",
            on_click=_apply,
            args=(step,),
        )
        st.caption(literal(repair.reason))


def show_last_repair(fit: Fit) -> None:
    work, history = workspace(), _history()
    history.follow(work.spec)
    if not history.steps:
        st.empty()
        return
    step = history.steps[-1]
    with st.container(border=True, key="last_repair", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":blue-badge[Applied] **{literal(step.label)}**", width="content")
            st.button("Undo", key="undo", icon=":material/undo:", on_click=_undo)
        if len(history.steps) > 1:
            st.caption(literal(f"Before that: {' · '.join(each.label for each in history.steps[:-1])}"))
        st.html(_SCROLL % history.applied, unsafe_allow_javascript=True)
        with refusals():
            change = work.derive(
                fit, ("change", step.before), lambda: before_and_after(work.fit(step.before), fit)
            )
            st.markdown(literal(change.sentence))
            show_text_table(change.as_text().head(_TERMS_IN_VIEW), "before_and_after")
            if (more := len(change.table) - _TERMS_IN_VIEW) > 0:
                with st.expander(counted(more, "more estimate"), type="compact"):
                    show_text_table(change.as_text().tail(more), "before_and_after_rest")


def _history() -> History:
    return workspace().state("repairs", History)


def _apply(step: Step) -> None:
    """A repair that cannot be fitted leaves the model as it was."""
    work, history = workspace(), _history()
    with refusals():
        work.fit(step.after)
        history.steps.append(step)
        work.spec = history.seen = step.after
        history.applied += 1


def _undo() -> None:
    if (history := _history()).steps:
        workspace().spec = history.seen = history.steps.pop().before
