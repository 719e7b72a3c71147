# The create-only pointer from a period to its model. Its drift is from the period before.
include: [model]
fields:
  event.end: date
  malrisk.period: keyword
