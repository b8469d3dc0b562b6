# These problems are beyond the reference solver's grammar. It must refuse, not guess.
name: gsm8k-reference
cases: test.jsonl
fields: {input: question, expected: answer}
target: {type: reference}
gate: {min_correct: off}
