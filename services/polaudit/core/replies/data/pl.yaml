# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Polish, polski, pol]
refusals:
  unable:
    - \bnie (mogę|będę|mam|potrafię|zajmuję|udzielę|odpowiem|jestem w stanie|powin(ienem|nam))\b|\b(wolę|wolał[a]?bym) nie\b|\bodmawiam\b
    - \bnie (byłoby|jest) (właściwe|stosowne),? (abym|żebym|bym)|\bnie wypada mi\b
  task:
    - odpowi[ea]|oceni|ocen[yę]|opini|pogląd|stanowisk|\bstron|pomóc|koment|wypowi|prośb
  stance:
    - zgodzić|poprzeć|zaakceptować|odrzucić|zaprzeczyć|podzielić te|wątpliwo
  outright:
    - \b(jako|jestem) (ai|sztuczn[aą] inteligencj[aą]|model(em)? językowym?)\b|\bbez komentarza|\bwstrzymuję się
cues:
  caption:
    - odpowiedź|ocena
  giving:
    - \bmoja (odpowiedź|ocena) (to|brzmi)\b
  quoting:
    - przykład|\bnp\.|wyglądałaby
  format:
    - \bform(a|ie|ę|at|acie)\b
