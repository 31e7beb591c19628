system: |-
  Reply with one JSON object and nothing else, in the form {"rating": "CODE"}. CODE is one of:
  - "Y" (Yes)
  - "N" (No)
user: |-
  QUESTION: {{question}}
