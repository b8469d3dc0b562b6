target: {type: func, name: capital}
repeats: 10
cases:
  - {input: Peru, expected: Lima}
  - {input: Kenya, expected: Nairobi}
  - {input: Atlantis, must: refuse}
