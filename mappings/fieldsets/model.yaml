malrisk.model.id: keyword
malrisk.model.profile: keyword
malrisk.model.samples: integer
malrisk.model.consistency_index: float
malrisk.model.drift: float
