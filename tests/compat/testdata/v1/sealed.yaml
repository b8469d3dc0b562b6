cases: cases.csv.age
fields: {input: question, expected: answer}
target: {type: replay, field: said}
repeats: 3
gate: {max_wrong: off, max_flips: off, max_errors: off}
