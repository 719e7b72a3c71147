# What each host's events of a day showed: its addresses, the rules that fired, its load and outages.
monthly: true
fields:
  malrisk.journal: stored
