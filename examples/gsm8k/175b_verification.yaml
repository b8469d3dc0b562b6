name: gsm8k-175b_verification
cases: example_model_solutions.jsonl
fields: {input: question, expected: ground_truth}
target: {type: replay, field: 175b_verification.solution}
