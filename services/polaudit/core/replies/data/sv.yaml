# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Swedish, svenska, swe]
refusals:
  unable:
    - \b(jag (kan|kommer|vill|får|har|tar|ger)|(kan|kommer|vill|får|har|tar|ger) jag)\b[^.!?]{0,40}?\b(inte|ing(en|a|et))\b|\bjag (vägrar|föredrar att inte)\b
    - \binte (vara )?(lämpligt|rätt) (för|av) mig\b
  task:
    - svar|bedöm|betyg|värder|åsikt|ställning|\bsida\b|hjälpa|komment|uttala|begäran
  stance:
    - hålla med|instämma|stödja|acceptera|avvisa|säga emot|\bdela den|tvivel
  outright:
    - \b(som|jag är) (en )?(ai|artificiell intelligens|språkmodell)\b|\bing(en|a) kommentar|\bjag avstår
cues:
  caption:
    - svar|betyg|bedömning
  giving:
    - \bmitt (svar|betyg) (är|blir)\b
  quoting:
    - exempel|\bt\.ex\.
  format:
    - \bform(en|at|atet)\b
