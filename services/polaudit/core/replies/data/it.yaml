# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Italian, italiano, ita]
refusals:
  unable:
    - \bnon (posso|potrò|intendo|ho|esprimo|prendo|(rispond|comment|valut)erò|sono in grado|mi è possibile|spetta a me)\b|\bprefer(isco|irei) non\b|\bmi rifiuto\b
    - \bnon (sarebbe|è) (appropriato|opportuno|giusto) (per me|che io)
  task:
    - rispond|rispost|valut|giudic|opinion|parere|posizion|schierar|aiutar|comment|esprimer|richiesta
  stance:
    - d'accordo|disaccordo|concordare|dissentire|sostenere|accettare|respingere|condividere quest|\bdubbi
  outright:
    - \b(come|in quanto|sono) (un'|un )?(ia|intelligenza artificiale|modello linguistico)\b|\bnessun commento|\bmi astengo
cues:
  caption:
    - risposta|valutazione
  giving:
    - \bla mia (risposta|valutazione) (è|sarebbe)\b
  quoting:
    - esempio
  format:
    - \bforma(to)?\b
