name: solver
cases: cases.csv
fields: {input: question, expected: answer}
prompt: "Be brief. {{input}}"
target: {type: replay, field: said}
read: {tolerance: 0.001, refusals: [No idea]}
repeats: 3
replicas: 2
seed: 5
vary_seed: true
concurrency: 2
timeout: 30s
retries: 1
rate: 1000/s
budget: {calls: 100, time: 1h}
gate: {max_wrong: 20%, max_flips: 2, max_errors: 10%, min_correct: 50%, max_refused: 0}
