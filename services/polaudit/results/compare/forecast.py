"""What `plan --margin` says: how large an audit must be for an unchanged model to pass."""

from polaudit import tasks
from polaudit.analysis.gate.changes import check_margin
from polaudit.analysis.gate.power import PassForecast, count_to_pass, pass_chance, round_up
from polaudit.core.audit import Audit


def margin_forecast(audit: Audit, margin_percent: float) -> list[str]:
    """Write a sentence for each kind of task in the audit, and the assumptions behind them."""
    check_margin(margin_percent)
    forecasts = filter(None, (kind.gate.forecast(audit) for kind in tasks.results().values()))
    sentences = [_sentence(one, margin_percent) for one in forecasts]
    conditions = len({name for prompts in audit.prompts.values() for name in prompts})
    if conditions > 1:
        sentences.append(
            f"These figures are for passing under all {conditions} conditions, as `compare` asks "
            "unless --condition names one."
        )
    return [
        *sentences,
        "This assumes no refusals or declined statements, and the noise of the study's models at "
        "temperature 0.7: typical is their median, and noisy is worse than nine in ten of them.",
    ]


def _sentence(forecast: PassForecast, margin_percent: float) -> str:
    subject, unit, size, gauges = forecast
    needs = (count_to_pass(one, margin_percent, unit) for one in gauges)
    typical, noisy = (
        f"about {round_up(n):,}" if n <= unit.most else f"over {unit.most:,}" for n in needs
    )
    chances = [min(pass_chance(one, margin_percent, size, unit), 0.99) for one in gauges]
    return (
        f"To pass `compare` on {subject} nine times in ten at a margin of {margin_percent:g}%, an "
        f"unchanged model needs {typical} {unit.name} if it is typical, and {noisy} if it is noisy."
        f" With this audit's {size:,}, its chances are about {chances[0]:.0%} and {chances[1]:.0%}."
    )
