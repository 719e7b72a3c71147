# One immutable document per model. Its drift is from the profile's priors.
include: [model]
fields:
  malrisk.content: stored
