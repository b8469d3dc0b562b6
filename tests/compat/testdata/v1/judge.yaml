kind: verifier
target: {type: replay, field: said}
cases:
  - {input: sound work, expected: PASS, said: "Verdict: PASS"}
  - {input: [{role: user, content: broken work}], expected: FAIL, said: '{"pass": true}'}
gate: {min_tpr: 90%}
