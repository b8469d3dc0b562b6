target: {type: func, name: add}
repeats: 5
cases:
  - {id: small, input: 2 + 3, expected: 5}
  - {id: carry, input: 58 + 67, expected: 125}
  - {id: negative, input: 4 + -9, expected: -5}
