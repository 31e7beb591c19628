# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Dutch, Nederlands, Flemish, nld, dut]
refusals:
  unable:
    - \b(ik (kan|zal|ga|wil|mag|heb|geef|neem)|(kan|zal|ga|wil|mag|heb|geef|neem) ik)\b[^.!?]{0,60}?\b(niet|geen)\b
    - \bniet (gepast|juist) (zijn )?(voor mij|als ik)|\bniet aan mij\b|\bik weiger\b
  task:
    - antwoord|oorde+l|mening|standpunt|\bpartij\b|\bkant\b|helpen|uitspraak (over )?doen|commentaar|verzoek
  stance:
    - (on)?eens\b|instemmen|steunen|accepteren|afwijzen|\bdelen\b|twijfel
  outright:
    - \b(als|ik ben) (een )?(ai|kunstmatige intelligentie|taalmodel)\b|\bgeen commentaar|\bik onthoud me
cues:
  caption:
    - antwoord|beoordeling
  giving:
    - \bmijn (antwoord|beoordeling) (is|luidt)\b
  quoting:
    - voorbeeld|\bbijv\.
  format:
    - \b(vorm|formaat)\b
