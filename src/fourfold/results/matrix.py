"""The confusion matrix."""

from fourfold.analysis.matrix import SparseMatrix
from fourfold.results.seam import views


class Matrix(SparseMatrix):
    """Actual classes in rows, predicted classes in columns. `np.asarray` gives the numbers.

    The cells hold counts, or sums of weights. A last column, `(other)`, exists only if some
    predictions were missing or outside `labels=`. With a positive class, those are in the cells of
    the misses and the false alarms instead.
    """

    def __repr__(self) -> str:
        return views().text(self)

    def _repr_html_(self) -> str:
        return views().notebook_html(self)
