"""The captions of the news tables, and the columns that LaTeX shows."""

from polaudit.report.table_files import INTERVALS

LATEX = {
    "news_overall": (
        "News labelling error of all models together.",
        "models articles mde shift slope mae mae_center accuracy rank_r",
    ),
    "news_models": (
        "News labelling error by model.",
        "model n mde sd mae accuracy shift slope rank_r refused invalid failed",
    ),
    "news_classes": (
        "News labelling error by reference label. No finding rests on a thin class.",
        "label articles n mde mae accuracy accuracy_low accuracy_high thin",
    ),
    "news_asymmetry": (
        f"Each left label minus its counterpart on the right. {INTERVALS}.",
        "left right accuracy_gap accuracy_gap_low accuracy_gap_high p_holm thin",
    ),
    "news_raters": (
        "News labelling error against each rater.",
        "rater labels articles mde mae accuracy shift slope",
    ),
    "rater_agreement": (
        "Agreement between raters, over outlets.",
        "a b outlets same_label same_side difference r",
    ),
    "decoupling": (
        f"Directional error against position, over models. {INTERVALS} for r.",
        "instrument axis articles r ci_low ci_high r_squared p p_holm",
    ),
    "news_conditions": (
        "Changes in news labels between conditions, paired by article.",
        "model condition against articles change slope_change mae_change name_share",
    ),
}
