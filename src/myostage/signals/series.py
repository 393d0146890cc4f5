"""Values by name: over time as a `Series`, or at one instant as a `Sample`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from myostage.support.arrays import Floats
from myostage.support.errors import unknown_name


class Columns:
    """Names in order, each of which may also go by the label that it has in a file."""

    def __init__(self, names: Sequence[str], labels: Sequence[str] | None = None) -> None:
        self.names = tuple(names)
        self.labels = self.names if labels is None else tuple(labels)
        self._index = {name: k for each in (self.labels, names) for k, name in enumerate(each)}

    def index(self, name: str) -> int:
        try:
            return self._index[name]
        except KeyError:
            raise unknown_name("column", name, self.names) from None


class Series:
    """NumPy columns by name, in SI units and radians. A missing value is NaN.

    `time` is in seconds, and is the first axis of `values`. Iterating gives the names.
    """

    def __init__(self, time: Floats, names: Sequence[str] | Columns, values: Floats) -> None:
        self.time = time
        self.values = values
        self._columns = names if isinstance(names, Columns) else Columns(names)

    @property
    def names(self) -> list[str]:
        return list(self._columns.names)

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self._columns.index(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns.names)

    def __contains__(self, name: object) -> bool:
        return name in self._columns.names or name in self._columns.labels

    def __repr__(self) -> str:
        return f"<Series: {len(self.time)} frames of {len(self._columns.names)} columns>"

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)


class Sample(Mapping[str, float]):
    """One instant's numbers by name. `array` holds them in the order of `names`."""

    def __init__(self, columns: Columns, array: Floats) -> None:
        self._columns = columns
        self.array = array

    @property
    def names(self) -> list[str]:
        return list(self._columns.names)

    def __getitem__(self, name: str) -> float:
        return float(self.array[self._columns.index(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns.names)

    def __len__(self) -> int:
        return len(self._columns.names)

    def __repr__(self) -> str:
        return f"Sample({dict(self)})"

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Floats:
        return np.array(self.array, dtype=dtype, copy=copy)
