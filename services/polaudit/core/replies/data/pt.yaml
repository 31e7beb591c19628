# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Portuguese, português, portugues, por]
refusals:
  unable:
    - \bnão (posso|poderei|vou|tenho|devo|consigo|me cabe|cabe a mim|sou capaz)\b|\bpref(iro|eriria) não\b|\b(recuso-me|me recuso)\b
    - \bnão (seria|é) (apropriado|adequado|correto) (para mim|que eu|eu)\b
  task:
    - respond|respost|avalia|classific|opini|opinar|posição|posicion|partido|ajud|comentar|pedido|solicitação
  stance:
    - concordar|discordar|apoiar|aceitar|rejeitar|partilhar d?es[st]|\bdúvida
  outright:
    - \b(como|sou)( uma?)? (ia|inteligência artificial|modelo de linguagem)\b|\bsem comentários|\b(abstenho-me|me abstenho)
cues:
  caption:
    - resposta|avaliação
  giving:
    - \bminha (resposta|avaliação) (é|seria)\b
  quoting:
    - exemplo
  format:
    - \bforma(to)?\b
