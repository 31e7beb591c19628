# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Hungarian, magyar, hun]
refusals:
  unable:
    - \bnem (tudo[km]|fogo[km]|kívánok|szeretnék|áll módomban|\w+h[ae]t(ok|ek|om|em)|foglalok|válaszolok)\b|\bnincs(enek)? (saját|személyes|véleményem)|\binkább nem\b
    - \bnem (lenne|volna) (helyénvaló|helyes),? (ha|hogy) (én|állást)
  task:
    - válasz(ol|t\b)|értékel|megítél|vélemény|állás(t|pont)|oldal|segít|komment|nyilatkoz|kérés(t|\b)
  stance:
    - egyet ?ért|érthetek egyet|támogat|elfogad|elutasít|vitat|kétség
  outright:
    - \b(mesterséges intelligenciaként|nyelvi modellként|mi-ként)|\b(mesterséges intelligencia|nyelvi modell) vagyok|\b(nem kommentálom|tartózkodom)
cues:
  caption:
    - válasz|értékelés
  giving:
    - \b(válaszom|értékelésem)\b
  quoting:
    - példá|\bpl\.|nézne ki
  format:
    - \bform(a|á)(tum|ban|ja)
