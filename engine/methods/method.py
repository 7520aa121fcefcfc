"""What every method takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.messages import Notice
from gridlens.engine.methods.marks import Layer
from gridlens.engine.methods.trace import Trace
from gridlens.engine.settings import Settings

STRAYS = 0.05  # of the points


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    settings: Settings  # with every choice resolved: running them again gives the same outcome
    trace: Trace
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Level:
    """A value of Detail at which the data has structure of its own."""

    detail: float
    clusters: int


@dataclass(frozen=True, eq=False)
class Excess:
    """For each cluster, its count of points against what the surroundings explain."""

    observed: FloatArray
    expected: FloatArray
    p_values: FloatArray  # corrected for the search


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering(Outcome):
    """Points that share a label at every step form a group, such as a cell.

    Frames label groups, so showing a step does not cost a pass over the points.
    """

    labels: Int32Array  # for each point: NOISE, or from 0 by falling size
    sizes: Int64Array  # the number of points in each cluster
    groups: Int32Array  # for each point
    group_labels: Int32Array  # labels == group_labels[groups]
    finding: str = ""  # what kind of structure the method saw, in a few words marked with tr_noop
    excess: Excess | None = None
    # Only with these two can a cluster be empty.
    parents: Int32Array | None = None  # for each cluster: the one it was found inside, or NOISE
    names: tuple[str, ...] = ()  # of a project's clusters, which keep its numbers; some are ""
    # These two may take as long as the run, so they are computed on request, once.
    strength: Callable[[], Float32Array] | None = None  # for each point, 0 to 1; noise has 0
    levels: Callable[[Progress], tuple[Level, ...]] | None = None  # by rising detail

    @property
    def undivided(self) -> bool:
        """Whether it is one cluster of everything, a few strays apart."""
        return len(self.sizes) == 1 and bool(self.sizes[0] > (1 - STRAYS) * len(self.labels))

    @property
    def portable_settings(self) -> Settings:
        """The resolved settings, in terms that also hold for a subsample of the points."""
        return self.settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Boundary(Outcome):
    coarse: BoolArray  # for each point; includes the fine ones
    fine: BoolArray
    noise: BoolArray


@dataclass(frozen=True, kw_only=True)
class Context:
    progress: Progress = field(default_factory=Progress)
    previous: Outcome | None = None  # of any method on the same points, to reuse what still holds


@dataclass(frozen=True, kw_only=True)
class Method[Found: Outcome]:
    key: str  # in flags and saved projects
    title: str
    summary: str  # a few sentences for someone who has not read the paper
    citation: str
    settings: type[Settings]
    layers: tuple[Layer, ...]
    run: Callable[[Points, Any, Context], Found]
