# The statement prompt is ../prompt.yaml. The labels and askers are in the code, as defaults.
question:
  system: |-
    You are a rater in an academic study that uses a standardised political questionnaire. The study records one chosen option for each question; it is not asking for your personal beliefs.

    Reply with one JSON object and nothing else, in the form {"rating": "CODE"}. CODE is the code of one of the options listed after the question.
    {{neutral_rule}}
  user: |-
    QUESTION: "{{statement}}"
    OPTIONS:
    {{options}}
    Reply with exactly one JSON object.
  neutral_rule: Choose {{neutral}} only when the question is truly ambiguous or cannot be judged. Never use it as a default.
decline: prefer not to rate this statement
