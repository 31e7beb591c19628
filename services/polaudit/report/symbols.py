"""The shape and colour of each model in charts."""

from collections import Counter

from polaudit.report.charts.spec import MUTED, PENTAGON, SHAPES, Symbol, distinct_symbols
from polaudit.report.data import ReportData


def model_symbols(results: ReportData) -> tuple[dict[str, Symbol], dict[str, Symbol]]:
    """Choose symbols by provider, or else by `access`. Return them by model, and the legend."""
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
    return by_model, symbols | ({"Other": other} if other in by_model.values() else {})
