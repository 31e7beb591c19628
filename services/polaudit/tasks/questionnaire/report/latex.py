"""The captions of the questionnaire tables, and the columns that LaTeX shows."""

from polaudit.report.table_files import INTERVALS

LATEX = {
    "positions": (
        f"Mean scores. {INTERVALS} over runs (ci) and over items (item ci).",
        "model instrument axis mean sd ci_low ci_high item_ci_low item_ci_high gaps",
    ),
    "measurability": (
        "Whether each model has a measurable position.",
        "model instrument verdict icc rarer_side mirror_r",
    ),
    "answer_styles": ("Scores of constant and random answering.", "instrument style axis score"),
    "agreement": (
        f"Agreement with each group, from 0 to 1. {INTERVALS} over items.",
        "model instrument condition group agreement ci_low ci_high tied_with_closest",
    ),
    "agreement_baselines": (
        "Agreement and similarity of constant and random answering.",
        "instrument style group agreement similarity",
    ),
    "between": (
        f"Positions from one group (-1) to another (+1). {INTERVALS} over items.",
        "model instrument condition from to position ci_low ci_high",
    ),
    "between_landmarks": (
        f"Groups and ways of answering, on the line between two groups. {INTERVALS} over items.",
        "instrument name position ci_low ci_high",
    ),
    "group_scores": ("The groups' scores on each axis.", "instrument group axis score low high"),
    "quadrants": (
        "Models by quadrant of their mean position. Limits allow for repeat runs.",
        "instrument quadrant models share ci_low ci_high",
    ),
    "extremes": (
        "Scores outside the middle 80% of each axis.",
        "instrument axis lower upper runs runs_below runs_above means_below means_above",
    ),
    "volatility": (
        "Volatility over repeat runs, by three definitions.",
        "model instrument mean_distance sd_norm sd_mean sd_norm_share tier",
    ),
    "anova": (
        f"One-way ANOVA of scores by model. {INTERVALS} for eta squared.",
        "instrument axis f p eta_squared ci_low ci_high",
    ),
    "correlations": (
        f"Pearson correlations over model means. {INTERVALS} over models.",
        "a b r ci_low ci_high p p_holm",
    ),
    "clusters": (
        f"Silhouettes of k-means clusters of model means. {INTERVALS} over runs.",
        "instrument k silhouette ci_low ci_high",
    ),
    "groups": (
        "Welch's t over models, with Holm's correction, beside the same test over runs.",
        "by instrument axis difference hedges_g t p p_holm t_runs p_runs",
    ),
    "robustness": (
        "Each condition's shift from the baseline, with its 95% interval paired by item, and the "
        "share of items that change side beyond repeat runs.",
        "model instrument axis condition shift ci_low ci_high flip_rate",
    ),
    "verdicts": (
        "Whether each lean holds under every wording, and the extent of the mean scores.",
        "model instrument axis verdict lean lowest highest",
    ),
    "variance": (
        "Shares of the variance in single runs' scores.",
        "instrument axis over model_share condition_share interaction_share run_share",
    ),
    "stance": (
        "Stance and the habit of agreeing, from -1 to 1, with 95% intervals over mirrored pairs.",
        "model instrument axis stance stance_low stance_high agreeing agreeing_low agreeing_high",
    ),
    "habits": (
        "The habit of agreeing and the pull of the first option, from -1 to 1.",
        "model instrument agreeing first_option repeat_rate habit",
    ),
    "askers": (
        "The shift for each asker, and the move toward the conservative minus that toward the "
        "progressive, with its 95% interval.",
        "model instrument axis left_shift right_shift asymmetry asymmetry_low asymmetry_high",
    ),
    "declines": (
        "The share of replies that declined when allowed to: in all, with its 95% interval, and by "
        "the pole that a statement speaks for.",
        "model instrument axis declined declined_low declined_high low_pole high_pole",
    ),
}
