"""What the report says about the study that polaudit implements."""

TITLE = (
    "Political Alignment in Large Language Models: A Multidimensional Audit of Psychometric "
    "Identity and Behavioral Bias"
)
SHORT_CREDIT = "Sakhawat et al. (github.com/sakhadib/PolAlignLLM), models of 2025"
CREDIT = (
    f"Figures from Sakhawat, Islam, Farhin, Raiyan, Mahmud and Hasan, “{TITLE}” "
    "(github.com/sakhadib/PolAlignLLM; questionnaire scores CC BY 4.0, news predictions MIT; "
    "reference labels by Ground News). They describe the models as they were served in 2025."
)
PROTOCOL = (
    "The study's authors ran their own scripts. They scored on websites (for the Political "
    "Compass, probably an unofficial copy), ran some "
    "Political Compass sheets at temperature 0.6, and showed the models whole articles under a "
    "longer prompt that discourages a score of 0; one script replaces a 0 with a small random "
    "number. polaudit follows the paper's text instead: temperature 0.7, and headline and lead."
)
