"""The catalogue: each metric is a pure NumPy formula, declared once."""

from fourfold.metrics import label_sets, overall, per_class, probabilities, ranking, risks

__all__ = ["label_sets", "overall", "per_class", "probabilities", "ranking", "risks"]
