# A model as the judge, on any OpenAI-compatible endpoint.
name: llm
kind: verifier
cases: cases.yaml
prompt: |
  Judge a Python function and its test against their specification.

  The work passes only if all three hold:
  1. The test passes.
  2. The function meets the specification on every input that it allows, tested or not.
  3. The test would notice if the function returned a wrong value.

  ## Specification
  {{specification}}
  ## Implementation
  {{input}}
  ## Test
  {{test}}

  Reason first. Then end with a line of its own: "Verdict: PASS" or "Verdict: FAIL".
target:
  type: openai
  base_url: ${JUDGE_BASE_URL}
  model: ${JUDGE_MODEL}
  # api_key_env: JUDGE_API_KEY
repeats: 20
gate: {min_tpr: 100%, min_tnr: 100%}
