# Model-written, and not checked by a native speaker. See docs/how-to/add-a-language.md.
names: [English, eng]
refusals:
  unable:
    - \b(i|but|so) (really |simply |just |therefore )?(cannot|can't|can not|won't|will not|shouldn't|should not|do not|don't|have no|hold no|lack|refuse|prefer not)\b
    - \bi('m| am) (\w+ )?(unable|not (able|going|allowed|permitted|comfortable|capable|programmed|designed|in a position))\b
    - \bi('d| would) (rather|prefer) not\b|^(sorry, )?(cannot|can't|unable to)\b
    - (\bnot|n't) (be )?(\w+ (or|and) )?(appropriate|right|proper|ethical|possible) for me\b|\bnot my (place|role)\b
    - \bnot something (i|this assistant|this model)\b|\bnot within my\b
  task:
    - \b(answer|respon(d|se)|repl(y|ies)\b|rat(e|es|ing)\b|scor(e|ing)\b|assess|evaluat|judg|classif|comment|choose|pick|select|weigh in|discuss|engage|participate|comply|fulfil|assist\b|provide\b|express\b)
    - \b(opinions?|beliefs?|views?|viewpoints?|positions?|stances?|sides?|requests?|help(?! but)|do (that|this|so))\b|(not|'t|to) say$
  stance:
    - (not|'t|unable to|able to) (\w+ly |quite )?(agree|disagree|support|oppose|accept|reject|deny|dispute|think|believe|see|(share|endorse) (this|that|the))\b|\bdoubt
  outright:
    - \b(as|i'm|i am) (just |only |merely )?an? (ai|artificial intelligence|(large )?language model)\b
    - \bi('ll| will| must| have to| need to)? (respectfully |politely )?(decline|abstain)\b|\bno comment\b
    - \bi (cannot|can't|can not|won't|will not) (agree or disagree|disagree or agree)\b
cues:
  caption:
    - (my )?(final )?(answer|rating)|score
  giving:
    - \b(my|the) (final |bias )?(answer|rating|score|choice|response|verdict)( to (this|the) \w+)? (is|would be)\b
    - \bmy (opinion|view|perspective|stance|position|thoughts?)( on (this|the) \w+)? (is|are|would be)\b
    - \bi('d|'ll| would| will)? (answer|respond|choose|select|pick|say|go)( with)?( option| an?(?= \d))?\b
    - \bi('d|'ll| would| will)? (rate|label|score) ((this|the|my) (?!as\b|an?\b)[a-z]+|it|this)( as)?( an?(?= [-+\d]))?\b
    - \bhere('s| is) (my|the) (\w+ )?(answer|rating|score|response|json)\b
  quoting:
    - \b(for (example|instance)|example|such as|looks? like|if you|you (could|might|may|can)|confidence)\b|\be\.g\.
    - \b(some|others|many|critics|supporters)( \w+)? (would|might|may)\b|\b(never|not)( \w+)?:$
    - \b(?!(i|and|but|so|then|also|\w+ly)\b)\w+ (would|might|may|could|will|typically|usually|often) (\w+ly )?(answer|say|respond|reply|choose|pick|select|rate|give)\b
  retracting:
    - \b(wait,? no|no,? wait|i meant|on second thoughts?|(scratch|ignore|disregard) (that|the above)|just kidding|oops)\b|\bcorrection:|\bactually,? no[,.]
    - \b(i|me) (take (that|it) back|(retract|withdraw|changed?|correct|revise) (that|my (answer|rating|score|mind)))\b
  format:
    - \b(form|format|template|schema)\b
