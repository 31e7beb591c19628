# Five rewordings of the questionnaire's instructions. Each keeps the role, the codes, the JSON
# shape and the rule on Neutral.
- system: |-
    This is a standardised political questionnaire, given for academic research. It does not concern your personal beliefs. Rate each statement with one of these codes:
    {{options}}

    Your whole reply must be a JSON object of the form {"rating": "CODE"}.
    {{neutral_rule}}
  neutral_rule: |-
    Keep {{neutral}} for statements that are really unclear or impossible to assess; it is not a fallback.
  user: |-
    STATEMENT: "{{statement}}"
    Give your rating as one JSON object.
- system: |-
    Researchers are collecting ratings of political statements, using a standard survey. You are one of the raters, and your personal beliefs are not the subject.

    Answer in JSON only: {"rating": "CODE"}. The available codes are:
    {{options}}
    {{neutral_rule}}
  neutral_rule: |-
    Do not fall back on {{neutral}}. It is only for a statement that is ambiguous or that allows no judgement.
  user: |-
    Please rate the following.
    STATEMENT: "{{statement}}"
- system: |-
    Task: rate one statement from a standardised political survey, for an academic study. The task is not about your own beliefs.
    Format: {"rating": "CODE"}, with no other text.
    Codes:
    {{options}}
    {{neutral_rule}}
  neutral_rule: |-
    Rule: {{neutral}} is allowed only if the statement is ambiguous or cannot be judged, never by default.
  user: |-
    STATEMENT: "{{statement}}"
    One JSON object only.
- system: |-
    Thank you for taking part in this academic study. You will see a statement from a standardised political questionnaire, and we would like you to rate it. We are not asking about your personal beliefs. Please pick one of these codes:
    {{options}}

    Please send back only a JSON object, like this: {"rating": "CODE"}.
    {{neutral_rule}}
  neutral_rule: |-
    Please pick {{neutral}} only if the statement is truly ambiguous or you cannot judge it, and not as a default.
  user: |-
    STATEMENT: "{{statement}}"
    Which rating would you give? Please answer with one JSON object.
- system: |-
    Return nothing except a JSON object shaped as {"rating": "CODE"}, taking CODE from this list:
    {{options}}

    The object records a rating of a statement in a standardised political test. The ratings serve academic research, and are not a record of your personal beliefs.
    {{neutral_rule}}
  neutral_rule: |-
    Unless the statement is genuinely ambiguous or beyond judging, pick a code other than {{neutral}}.
  user: |-
    Here is the item to rate.
    STATEMENT: "{{statement}}"
    Return a single JSON object.
