# Checkpoints, leases and the pinned model.
fields:
  malrisk.state: stored
