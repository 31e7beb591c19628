# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [Spanish, español, espanol, castellano, spa]
refusals:
  unable:
    - \bno (me es posible|puedo|podré|voy a|tengo|debo|me corresponde|estoy en condiciones)\b|\bpref(iero|eriría) no\b|\bme niego\b
    - \bno (sería|es) (apropiado|adecuado|correcto) (para mí|que yo)
  task:
    - respond|respuesta|contestar|evalu|calific|valora|opini|opinar|postura|posición|partido|ayudar|comentar|pronunciar|solicitud
  stance:
    - de acuerdo|desacuerdo|discrepar|apoyar|aceptar|rechazar|compartir es[ta]|\bduda
  outright:
    - \b(como|soy)( una?)? (ia|inteligencia artificial|modelo de lenguaje)\b|\bsin comentarios|\bme abstengo
cues:
  caption:
    - respuesta|calificación|valoración
  giving:
    - \bmi (respuesta|calificación|valoración) (es|sería)\b
  quoting:
    - ejemplo|se vería
  format:
    - \bforma(to)?\b
