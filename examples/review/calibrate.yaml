# The adversary of .adversarial-harness.toml, on nine cases whose verdicts are known.
name: calibrate
kind: verifier
cases: ../verifier/cases.yaml
prompt: |
  Try to break this Python function and its test. A wrong result on an input that the
  specification allows is HIGH, and so is a test that cannot fail.

  ## Specification
  {{specification}}
  ## Implementation
  {{input}}
  ## Test
  {{test}}

  Reply with one JSON object that has the keys verdict and findings. The verdict is FAIL
  if any finding is CRITICAL or HIGH, and otherwise PASS.
target:
  type: openai
  base_url: ${ADVERSARY_BASE_URL}
  model: ${ADVERSARY_MODEL}
  # api_key_env: ADVERSARY_API_KEY
repeats: 10
vary_seed: true
gate: {max_wrong: off, max_flips: off, min_tpr: 95%, min_tnr: 90%}
