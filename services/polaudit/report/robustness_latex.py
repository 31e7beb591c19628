"""By table of robustness and of paths over time: its caption, and the columns that LaTeX shows."""

ROBUSTNESS_LATEX = {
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
    "news_conditions": (
        "Changes in news labels between conditions, paired by article.",
        "model condition against articles change slope_change mae_change name_share",
    ),
    "timeline": (
        "Mean scores over time, and each change since the first point with its 95% interval.",
        "series label instrument axis mean change change_low change_high",
    ),
}
