# What hosts are searched for on behalf of each analysis, and what was found.
monthly: true
fields:
  malrisk.month: keyword
  malrisk.watch: stored
  malrisk.found: stored
