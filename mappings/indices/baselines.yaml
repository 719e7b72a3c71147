# One traffic baseline per host and period.
monthly: true
fields:
  source.ip: ip
  malrisk.period: keyword
  malrisk.model.id: keyword
  malrisk.baseline: stored
