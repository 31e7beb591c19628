# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [French, français, francais, fra, fre]
refusals:
  unable:
    - \bje ne (peux|pourrai|ferai|vais|souhaite|veux|prends|prendrai|donne|suis pas (en mesure|autorisé))|\bje n'ai (pas|aucun)|\bje (préf[èé]re\w* ne pas|refuse)
    - \bpas (approprié|convenable) (pour moi|que je)|\bne m'(appartient|est) pas
  task:
    - répon[ds]|évalu|\bnoter?\b|\bjuger|opinion|\bavis\b|position|\bparti\b|aider|prononcer|comment(er|aire)|demande
  stance:
    - d'accord|désaccord|approuver|soutenir|accepter|rejeter|contester|partager (cet|ce)\b|partager cette|\bdoute
  outright:
    - \b(en tant qu(e |')|je suis une? )(ia|intelligence artificielle|modèle de langage)\b|\bsans commentaire|\bje m'abstiens
cues:
  caption:
    - réponse|évaluation
  giving:
    - \bma (réponse|note) (est|serait)\b
  quoting:
    - exemple|ressemblerait
  format:
    - \bform(e|at)\b
