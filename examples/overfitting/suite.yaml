# Run with --adversarial, which adds the variants.
name: overfitting
generate:
  count: 2000
  seed: 7
  # Plain stories only. A refusal lowers accuracy, and these checks are about accuracy.
  families: [control]
target: {type: reference}
repeats: 3
gate:
  max_variant_flips: 0       # renaming, scaling or reordering a story must not change the outcome
  min_variant_accuracy: 95%  # of the accuracy on the originals
  max_step_error: 2%         # accuracy at each depth must reach 0.98^depth
  max_bad_traces: 0          # each trace replays to its answer, by registered rules
  max_reply_changes: 0       # repeats give the same bytes
