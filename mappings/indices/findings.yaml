# One document, never rewritten, when a sample, host or cluster first reaches a level.
# It is a single index so that an id can exist only once.
include: [risk, target]
fields:
  event.url: keyword
  host.name: keyword
  host.ip: ip
  malrisk.id: keyword
  malrisk.family: keyword
  malrisk.category.name: keyword
  # sample, host or cluster
  malrisk.finding.kind: keyword
  # For a host, the kind of evidence; "sighting" is a scored file seen on it.
  malrisk.finding.cause: keyword
  # History and backfills are silent; alert rules leave them out.
  malrisk.finding.silent: boolean
