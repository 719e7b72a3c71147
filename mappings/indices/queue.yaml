# Analyses that wait to be scored.
fields:
  malrisk.month: keyword
