# What is kept of each report.
monthly: true
include: [source]
fields:
  malrisk.id: keyword
  malrisk.revision: long
  malrisk.calls: long
  malrisk.digest: stored
  malrisk.behavior: binary
