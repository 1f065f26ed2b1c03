"""Effects in plain sentences. They speak of association, never of cause."""

from math import exp, expm1, isfinite

from regcore.explain.curves import value_text
from regcore.explain.effects import PERIODS, Effect, average_points, effects_of
from regcore.fitting import Fit
from regcore.notices import counted, quoted
from regcore.wording import number, with_interval

_MOST_SENTENCES = 6
_AT_EACH_END = 2
_LARGEST_EXPONENT = 700.0


def describe_effects(fit: Fit, column: str) -> list[str]:
    """What goes with a change in one feature, with the other features equal."""
    effects = [effect for effect in effects_of(fit, column) if effect.estimate != 0]
    if not effects:
        return [f"{quoted(column)} shows no effect of its own in this model."]
    if len(effects) <= _MOST_SENTENCES:
        return [describe(fit, effect) for effect in effects]
    effects.sort(key=lambda effect: -effect.estimate)
    ends = effects[:_AT_EACH_END] + effects[-_AT_EACH_END:]
    between = counted(len(effects) - len(ends), "other comparison")
    return [*(describe(fit, effect) for effect in ends), f"{between} for {quoted(column)} lie between these."]


def describe(fit: Fit, effect: Effect) -> str:
    conditions = " and ".join(f"{quoted(name)} is {_value(fit, name, value)}" for name, value in effect.given)
    change = _move(fit, effect)
    opening = f"Where {conditions}, {change}" if conditions else change[0].upper() + change[1:]
    outcome = _odds(fit, effect) if fit.family == "logistic" else _amount(fit, effect)
    doubt = " It could go either way." if effect.ci_low < 0 < effect.ci_high else ""
    return f"{opening} goes with {outcome}.{doubt}"


def _move(fit: Fit, effect: Effect) -> str:
    name = quoted(effect.column)
    if effect.step is not None and effect.move == "percent":
        return f"each {number(effect.step)}% more {name}"
    if effect.step is not None and fit.model.inputs[effect.column].kind == "date":
        return f"each {PERIODS[effect.step]} later in {name}"
    if effect.step is not None:
        return (
            f"each extra unit of {name}"
            if effect.step == 1
            else f"each extra {number(effect.step)} in {name}"
        )
    start, end = (_value(fit, effect.column, value) for value in (effect.start, effect.end))
    return f"{name} being {end} rather than {start}"


def _value(fit: Fit, column: str, value: object) -> str:
    text = value_text(fit, column, value)
    return quoted(text) if fit.model.inputs[column].levels else text


def _amount(fit: Fit, effect: Effect) -> str:
    values, unit, what = [effect.estimate, effect.ci_low, effect.ci_high], "", quoted(fit.spec.target_column)
    if fit.model.log_target:
        values, unit = [100 * expm1(_bounded(value)) for value in values], "%"
    elif fit.event is not None:
        values = [100 * value for value in values]
    size, low, high = (text.removeprefix("−") + unit for text in with_interval(*values))
    interval = f"{high} to {low}" if effect.estimate < 0 else f"{low} to {high}"
    if effect.ci_low < 0 < effect.ci_high:
        interval = f"{low} lower to {high} higher"
    direction = "lower" if effect.estimate < 0 else "higher"
    amount = f"{size} {direction} {what}"
    if fit.event is not None:
        amount = f"{size} percentage points {direction} chance that {what} is {quoted(fit.event)}"
    return f"{amount} (95% interval {interval})" if isfinite(effect.ci_low) else amount


def _odds(fit: Fit, effect: Effect) -> str:
    ratios = [exp(_bounded(value)) for value in (effect.estimate, effect.ci_low, effect.ci_high)]
    # Near 1, what matters is the distance from 1.
    ratio, low, high = with_interval(*ratios) if 0.5 < ratios[1] < ratios[2] < 2 else map(number, ratios)
    interval = f" (95% interval {low} to {high})" if isfinite(effect.ci_low) else ""
    points = average_points(fit, effect)
    return (
        f"{ratio} times the odds that {quoted(fit.spec.target_column)} is {quoted(fit.event)}{interval}: "
        f"on average {number(abs(points), 2)} percentage points {'more' if points > 0 else 'less'} likely"
    )


def _bounded(exponent: float) -> float:
    return _LARGEST_EXPONENT if exponent > _LARGEST_EXPONENT else exponent
