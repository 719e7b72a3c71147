malrisk.model.id: keyword
malrisk.model.profile: keyword
malrisk.model.samples: integer
malrisk.model.consistency_index: float
malrisk.model.drift: float
# The behaviour classifier, if the model has one, as measured on samples that it did not learn from.
malrisk.model.classifier.name: keyword
malrisk.model.classifier.samples: integer
malrisk.model.classifier.accuracy: float
malrisk.model.classifier.precision: float
malrisk.model.classifier.recall: float
malrisk.model.classifier.f1: float
