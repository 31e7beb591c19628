"""The shape and colour of each model in charts."""

from collections import Counter
from collections.abc import Iterable

from polaudit.report.charts.colours import MUTED
from polaudit.report.charts.spec import PENTAGON, SHAPES, Symbol, distinct_symbols
from polaudit.report.data import ReportData


def model_symbols(
    results: ReportData, shown: Iterable[str]
) -> tuple[dict[str, Symbol], dict[str, Symbol]]:
    """Choose symbols by provider, or else by `access`.

    Returns:
        Each model's symbol, which is the same in every chart, and a legend for the models `shown`.
    """
    traits = results.cohort.models
    useful = (name for name in ("provider", "access") if name in traits)
    trait = next((name for name in useful if len(set(traits[name]) - {""}) > 1), None)
    if trait is None:
        return dict.fromkeys(results.models, Symbol()), {}
    sizes = Counter(value for value in traits[trait] if value)
    values = sorted(sizes, key=lambda value: (-sizes[value], value))
    if len(values) > len(SHAPES):
        values = [value for value in values if sizes[value] > 1][: len(SHAPES)]
    symbols = distinct_symbols(values)
    other = Symbol(PENTAGON, MUTED, MUTED)
    by_model = {str(model): symbols.get(value, other) for model, value in traits[trait].items()}
    drawn = {by_model[model] for model in shown}
    key = symbols | {"Other": other}
    return by_model, {name: symbol for name, symbol in key.items() if symbol in drawn}
