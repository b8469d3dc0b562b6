# A suite that needs no model. Put yours in its place.
name: word-problems
cases: builtin:adversarial
target:
  type: reference
repeats: 300
replicas: 2
concurrency: 64
