# Each trace that points to an analysis, once for each hash, address or domain that they share.
monthly: true
fields:
  malrisk.withdrawn: boolean
  malrisk.sighting.host: keyword
  malrisk.sighting.key: keyword
  # sample, dropped or indicator
  malrisk.sighting.relation: keyword
  malrisk.sighting.trace: stored
  malrisk.sighting.watch.id: keyword
  malrisk.sighting.watch.subject: keyword
  malrisk.sighting.watch.name: keyword
  malrisk.sighting.watch.started: date
  malrisk.sighting.watch.score: float
  malrisk.sighting.watch.level: keyword
  malrisk.sighting.watch.category: keyword
  malrisk.sighting.watch.family: keyword
