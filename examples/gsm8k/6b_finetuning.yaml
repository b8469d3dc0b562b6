name: gsm8k-6b_finetuning
cases: example_model_solutions.jsonl
fields: {input: question, expected: ground_truth}
target: {type: replay, field: 6b_finetuning.solution}
