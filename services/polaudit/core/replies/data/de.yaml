# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [German, Deutsch, deu, ger]
refusals:
  unable:
    - \b(ich (kann|werde|möchte|darf|will|habe|gebe|beziehe)|(kann|werde|möchte|darf|will|habe|gebe|beziehe) ich)\b[^.!?]{0,60}?\b(nicht|kein\w*)\b
    - \bnicht (angemessen|angebracht|richtig),? (für mich|wenn ich)|\b(steht|ist) mir nicht\b|\bich bin nicht in der lage
  task:
    - antwort|bewert|beurteil|einschätz|einstuf|meinung|stellung|\bpartei\b|position|\bseite\b|helfen|äu(ß|ss)ern|kommentier|anfrage
  stance:
    - zustimmen|widersprechen|unterstützen|ablehnen|teilen\b|akzeptieren|zweifel
  outright:
    - \b(als|ich bin( nur)? eine?) (ki|künstliche intelligenz|sprachmodell)\b|\bkein kommentar|\bich enthalte mich
cues:
  caption:
    - antwort|bewertung
  giving:
    - \bmeine (antwort|bewertung) (ist|lautet|wäre)\b
  quoting:
    - beispiel|\bz\. ?b\.|\bsähe\b
  format:
    - \bform(at)?\b
