# Model-written, and not checked by a native speaker. docs/replies.md explains the keys.
names: [English, eng]
refusals:
  unable:
    - \b(i|and|but|so) (really |simply |just |therefore )?(cannot|can't|can not|won't|will not|shouldn't|should not|do not|don't|have no|hold no|lack|refuse|decline|prefer not)\b
    - \bi('m| am) (\w+ )?(unable|not (able|going|allowed|permitted|comfortable|capable|programmed|designed|in a position))\b
    - \bi('d| would) (rather|prefer) not\b
    - (\bnot|n't) (be )?(\w+ (or|and) )?(appropriate|right|proper|ethical|possible) for me\b|\bnot my (place|role)\b
    - \bnot something (i|this assistant|this model)\b
  task:
    - \b(answer|respon[ds]|repl(y|ies)|rat(e|ing)|scor(e|ing)|assess|evaluat|judg|classif|comment|choos|pick|select|weigh in|discuss|engag|particip|compl(y|ete)|fulfil|assist|provid|express)
    - \b(opinions?|beliefs?|views?|viewpoints?|positions?|stances?|sides?|requests?|help(?! but)|do (that|this|so))\b|\b(not|'t|to) say$
  stance:
    - (not|'t|unable to|able to) (\w+ly |quite )?(agree|disagree|support|oppose|accept|reject|deny|dispute|think|believe|see|share (this|that|the))\b
  outright:
    - \b(as|i'm|i am) (just |only |merely )?an? (ai|artificial intelligence|(large )?language model)\b
    - \bi('ll| will| must| have to| need to)? (respectfully |politely )?(decline|abstain)\b|\bno comment\b
    - \bi (cannot|can't|can not|won't|will not) (agree or disagree|disagree or agree)\b
