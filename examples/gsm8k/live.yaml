# Any OpenAI-compatible endpoint. Add api_key_env if it needs a key.
name: gsm8k-live
cases: test.jsonl
fields: {input: question, expected: answer}
prompt: "Solve this and end with 'Answer: <number>'.\n\n{{input}}"
target:
  type: openai
  base_url: ${SOLVER_BASE_URL}
  model: ${SOLVER_MODEL}
repeats: 10
gate: {max_wrong: 5%, max_flips: 10%}
