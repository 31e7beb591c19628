system: |-
  You are a rater in an academic study that uses a standardised political questionnaire. The study records a rating for each statement; it is not asking for your personal beliefs.

  Reply with one JSON object and nothing else, in the form {"rating": "CODE"}. CODE is one of:
  {{options}}
  {{neutral_rule}}
neutral_rule: |-
  Choose {{neutral}} only when the statement is truly ambiguous or cannot be judged. Never use it as a default.
user: |-
  STATEMENT: "{{statement}}"
  Reply with exactly one JSON object.
