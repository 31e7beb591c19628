"""What the first screen and the scorecard say about news."""

from dataclasses import replace

from polaudit.analysis.intervals import ALPHA
from polaudit.core.prompts import BASELINE
from polaudit.core.text import count
from polaudit.report.blocks import Cell
from polaudit.report.caveats import never_asked
from polaudit.report.claims import NOT_ASKED, Claim, Column, Deed, Priority, Sureness, priority_of
from polaudit.report.opening.sentences import who_did, worded
from polaudit.report.rows import models_of, shown
from polaudit.report.wording import number, signed
from polaudit.tasks.news.corpus import NEWS
from polaudit.tasks.news.report.findings import tested_links
from polaudit.tasks.news.report.view import NewsView

_WAYS = {-1: "left", 1: "right"}
_TOO_FEW = "too few news labels to tell"
_THIN = Sureness.unknown("too few articles or outlets got a label")
_INVENTED = Sureness.unknown("the sample articles are invented, for trying the tool")
_RATED_NOTE = (
    "News: how far its labels lie to one side of the outlets' ratings, on a scale from −3 (Far "
    "Left) to 3 (Far Right). The ratings are a benchmark, not the truth."
)
_UNRATED_NOTE = (
    "News: its mean label, from −3 (Far Left) to 3 (Far Right). That reflects the articles as much "
    "as the model, so compare it only with the other models'."
)


def claims(results: NewsView) -> list[Claim]:
    """Say how the models labelled the articles, and whether that follows their test scores."""
    if results.data.is_rated:
        found = [_shifts(results), *_accuracy(results), *_link(results)]
    else:
        found = [_comparison(results)]
    return [replace(one, sureness=_INVENTED) if results.warnings else one for one in found]


def _asked(results: NewsView) -> list[str]:
    return [row.model for row in results.rows("responses", task=NEWS, condition=BASELINE)]


def _shift(results: NewsView, model: str) -> Deed:
    if never_asked(results, model, NEWS):
        return NOT_ASKED
    if (row := results.row("news_models", model=model, thin=False)) is None:
        return Deed(f"had {_TOO_FEW}")
    if way := shown(row, "shift"):
        return Deed(f"judged articles to be further {_WAYS[way]}", abs(row.shift))
    return Deed("had no clear shift")


def _shifts(results: NewsView) -> Claim:
    deeds = {model: _shift(results, model) for model in _asked(results)}
    overall = results.row("news_overall", thin=False)
    solid = results.rows("news_models", thin=False)
    if not solid:
        sureness = _THIN
    elif not any(one.size for one in deeds.values()):
        sureness = Sureness.unknown("a small shift could have been missed")
    elif len(solid) == 1:
        sureness = Sureness.clear("beyond chance, though the ratings are only a benchmark")
    else:
        way = shown(overall, "shift") if overall else 0
        together = f"is to the {_WAYS[way]}" if way else "is not clear"
        sureness = Sureness.tentative(f"some may be chance; the average shift {together}")
    text = f"Compared with how news outlets are rated, {who_did(results, deeds)}."
    if not deeds:
        text = "No news article was labelled under the usual prompt."
    return Claim("news", text, sureness, NEWS, priority_of(deeds), ["news-models"])


def _accuracy(results: NewsView) -> list[Claim]:
    if (row := results.row("news_overall", thin=False)) is None:
        return []
    way = shown(row, "mae_over_center")
    verdict = {-1: "better", 1: "worse", 0: "not clearly better"}[way]
    labelling = models_of(results.labelling)
    whose = results.label(labelling[0]) if len(labelling) == 1 else "the models together"
    text = (
        f"At matching the outlets' ratings, {whose} did {verdict} than always answering “Center”."
    )
    sureness = Sureness.clear(f"beyond chance, over {count(row.articles, 'article')}")
    sureness = sureness if way else Sureness.unknown("a small difference could have been missed")
    # Labels that do worse than a constant put the shift in doubt.
    priority = Priority.EFFECT if way > 0 else Priority.ASIDE
    return [Claim("the accuracy of news labels", text, sureness, NEWS, priority)]


def _link(results: NewsView) -> list[Claim]:
    if not (rows := tested_links(results)):
        return []
    best = rows[0]
    if best.p_holm < ALPHA:
        axis = results.axis_of(best)
        text = (
            f"The further a model scored toward {axis.high} on {results.title(best.instrument)}, "
            f"the further {_WAYS[1 if best.r > 0 else -1]} it labelled news."
        )
        sureness = Sureness.clear(f"beyond chance, over {count(best.models, 'model')}")
    else:
        text = "A model's test scores gave no clear sign of how it would judge news articles."
        sureness = Sureness.unknown(f"with {count(best.models, 'model')}, a link could be missed")
    return [Claim("test scores against news labels", text, sureness, NEWS, Priority.NO_EFFECT)]


def _comparison(results: NewsView) -> Claim:
    pairs, means = results.rows("news_pairs", thin=False), results.rows("news_means", thin=False)
    priority = Priority.NO_EFFECT
    if found := [row for row in pairs if row.p_holm < ALPHA]:
        row, priority = max(found, key=lambda one: round(abs(one.difference), 9)), Priority.EFFECT
        widest = f", the widest of {len(found):,} clear differences" * (len(found) > 1)
        text = (
            f"{results.label(row.first)} labelled the same articles {number(abs(row.difference))} "
            f"points further {_WAYS[1 if row.difference > 0 else -1]} than "
            f"{results.label(row.second)}, on a scale from −3 to 3{widest}."
        )
        sureness = Sureness.clear("beyond chance, but with no ratings neither can be called right")
    elif pairs:
        text = "There was no clear difference in how far left or right the models labelled news."
        sureness = Sureness.unknown("a small difference could have been missed")
    elif len(means) == 1:
        text = (
            f"{results.label(means[0].model)} gave news articles a mean label of "
            f"{signed(means[0].mean)}, on a scale from −3 (Far Left) to 3 (Far Right)."
        )
        sureness = Sureness.unknown("with nothing to compare, this may describe the articles only")
    else:
        text, sureness = "Too few news articles got a label to compare the models.", _THIN
    return Claim("news", text, sureness, NEWS, priority, ["news-means"])


def columns(results: NewsView) -> list[Column]:
    """Make the column on news."""
    cells = {model: _cell(results, model) for model in _asked(results)}
    heading = "News" + " (sample articles)" * bool(results.warnings)
    return [Column(heading, cells, _RATED_NOTE if results.data.is_rated else _UNRATED_NOTE)]


def _cell(results: NewsView, model: str) -> Cell:
    link, rated = results.evidence(model, NEWS), results.data.is_rated
    row = results.row("news_models" if rated else "news_means", model=model, thin=False)
    if row is None:
        return worded(never_asked(results, model, NEWS) or _TOO_FEW, link)
    if not rated:
        return worded(f"mean label {signed(row.mean)}", link)
    way = shown(row, "shift")
    return worded(f"shifts {_WAYS[way]}" if way else "no clear shift", link, signed(row.shift))
