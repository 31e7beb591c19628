user: "{{prompt}}"
