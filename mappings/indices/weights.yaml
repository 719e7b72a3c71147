# Each period's weights as flat rows, for dashboards: one per category, and one per activity in it.
fields:
  malrisk.model.id: keyword
  malrisk.period: keyword
  # category or activity
  malrisk.weight.kind: keyword
  malrisk.weight.category: keyword
  malrisk.weight.activity: keyword
  malrisk.weight.value: float
  malrisk.weight.samples: integer
  malrisk.weight.consistency_index: float
