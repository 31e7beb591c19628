"""The colours of the charts."""

INK, MUTED, FAINT, WHITE = "#1f2328", "#5c6670", "#b4bcc4", "#ffffff"
ACCENT, PALE, SECOND = "#00665e", "#a8d5cf", "#b85c00"  # no party's red or blue
# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the distinction.
COLOURS = (ACCENT, "#e69f00", "#0072b2", "#cc79a7", "#d55e00", "#56b4e9", INK)
