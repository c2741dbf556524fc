"""What a Predictor returns."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from surnamer.errors import SurnamerError, needs_extra
from surnamer.names.statuses import STATUS_WORDS

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    from numpy.typing import NDArray


class Prediction(NamedTuple):
    nationality: str
    probability: float


def result_headings(k: int, prefix: str = "") -> list[str]:
    ranked = [f"{kind}_{rank + 1}" for rank in range(k) for kind in Prediction._fields]
    return [prefix + heading for heading in (*ranked, "surname_status")]


class Predictions:
    """The top answers for a batch of names. A row without an answer holds "" and NaN."""

    def __init__(
        self,
        labels: NDArray[np.object_],
        label_indices: NDArray[np.int16],
        probabilities: NDArray[np.float32],
        status_indices: NDArray[np.uint8],
    ) -> None:
        self.probabilities = probabilities  # (n, k)
        self.label_indices = label_indices  # (n, k) positions in Predictor.labels, or -1
        self.status_indices = status_indices  # (n,) positions in STATUS_WORDS
        self._labels = labels
        self._index: Any = None

    @cached_property
    def nationalities(self) -> NDArray[np.object_]:
        """Strings (n, k), best first."""
        return self._labels.take(self.label_indices)

    @cached_property
    def status(self) -> NDArray[np.object_]:
        """Strings (n,)."""
        return np.array(STATUS_WORDS, object).take(self.status_indices)

    def __len__(self) -> int:
        return len(self.probabilities)

    def __repr__(self) -> str:
        fields = ("nationalities", "probabilities", "status")
        return "Predictions(\n" + "".join(f"{f}={getattr(self, f)!r},\n" for f in fields) + ")"

    def take(self, rows: NDArray[np.intp]) -> Predictions:
        """These rows, by position, without a pandas index."""
        indices, probabilities = self.label_indices.take(rows, 0), self.probabilities.take(rows, 0)
        return Predictions(self._labels, indices, probabilities, self.status_indices.take(rows))

    def under(self, index: Any) -> Predictions:
        """These answers, with the pandas index that `to_pandas` is to give them."""
        self._index = index
        return self

    def to_pandas(self, prefix: str = "") -> pd.DataFrame:
        """The columns of `sn-predict --csv`, under the index of the Series that was scored."""
        with needs_extra("eval", "to_pandas()"):
            import pandas as pd
        pairs = zip(self.nationalities.T, self.probabilities.T, strict=True)
        columns: list[Any] = [*(column for pair in pairs for column in pair), self.status]
        headings = self._headings(prefix)
        table = pd.DataFrame(dict(zip(headings, columns, strict=True)), index=self._index)
        return table if len(table) else table.astype(dict.fromkeys(headings[::2], "str"))

    def to_arrow(self, prefix: str = "") -> pa.Table:
        """The columns of `sn-predict --csv`. A missing answer is a null."""
        with needs_extra("files", "to_arrow()"):
            import pyarrow as pa

            from surnamer.arrow import answer_columns, status_column
        columns = answer_columns(self._labels.tolist(), self.label_indices, self.probabilities)
        columns.append(status_column(self.status_indices))
        return pa.table(columns, names=self._headings(prefix))

    def to_polars(self, prefix: str = "") -> pl.DataFrame:
        """The columns of `sn-predict --csv`. A missing answer is a null."""
        try:
            import polars as pl
        except ModuleNotFoundError:
            raise SurnamerError("to_polars() needs Polars. Run: pip install polars") from None
        labels = pl.Series([*self._labels[:-1], None], dtype=pl.String)  # -1 picks the null
        columns = []
        for indices, probabilities in zip(self.label_indices.T, self.probabilities.T, strict=True):
            columns += [labels.gather(indices), pl.Series(probabilities, nan_to_null=True)]
        columns.append(pl.Series(STATUS_WORDS).gather(self.status_indices))
        return pl.DataFrame(dict(zip(self._headings(prefix), columns, strict=True)))

    def _headings(self, prefix: str) -> list[str]:
        if not isinstance(prefix, str):
            raise SurnamerError(f'prefix is {prefix!r}. Use text, such as "surname_".')
        return result_headings(self.probabilities.shape[1], prefix)
