"""The kinds of parameters that are more than a list or a range."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn


class _Unlisted(Sequence[Any]):
    """Stands where a parameter's values do, and says why there is no list of them."""

    def _refuse(self) -> NoReturn:
        raise TypeError(f"the values of {self} cannot be listed; take points from run.sample, draw or neighbours")

    def __len__(self) -> int:
        self._refuse()

    def __getitem__(self, index: Any) -> Any:
        self._refuse()

    def __bool__(self) -> bool:
        return True


@dataclass(frozen=True)
class Real(_Unlisted):
    """The numbers from low to high. On a log scale, they are as far apart as their ratio."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Permutation(_Unlisted):
    """The orders of some items. A value is a tuple of them."""

    items: Sequence[Any]


@dataclass(frozen=True)
class Integer(Sequence[int]):
    """The integers from low to high, with both ends."""

    low: int
    high: int
    log: bool = False
    step: int = 1

    def _range(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def __len__(self) -> int:
        return len(self._range())

    def __getitem__(self, index: Any) -> Any:
        return self._range()[index]

    def index(self, value: Any, start: int = 0, stop: int = 0) -> int:
        return self._range().index(value)


@dataclass(frozen=True)
class When:
    """A parameter that a point has only while a condition over the others holds, such as 'kernel == "poly"'."""

    condition: str
    values: Sequence[Any]
