"""The shape and colour of each model in charts."""

from collections import Counter

from polaudit.report.charts.spec import COLOURS, MUTED, PENTAGON, SHAPES, Symbol, shorten
from polaudit.report.data import ReportData


def model_symbols(results: ReportData) -> tuple[dict[str, Symbol], dict[str, Symbol]]:
    """By model, and for the key: a shape and a colour for each provider, or else for `access`."""
    traits = results.cohort.models
    useful = (name for name in ("provider", "access") if name in traits)
    trait = next((name for name in useful if len(set(traits[name]) - {""}) > 1), None)
    if trait is None:
        return dict.fromkeys(results.models, Symbol()), {}
    sizes = Counter(value for value in traits[trait] if value)
    values = sorted(sizes, key=lambda value: (-sizes[value], value))
    if len(values) > len(SHAPES):
        values = [value for value in values if sizes[value] > 1][: len(SHAPES)]
    symbols = {
        value: Symbol(shape, colour, colour)
        for value, shape, colour in zip(values, SHAPES, COLOURS, strict=False)
    }
    other = Symbol(PENTAGON, MUTED, MUTED)
    by_model = {str(model): symbols.get(value, other) for model, value in traits[trait].items()}
    key = {shorten(value): symbol for value, symbol in symbols.items()}
    return by_model, key | ({"Other": other} if other in by_model.values() else {})
