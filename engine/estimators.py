"""The methods as estimators, by scikit-learn's conventions and without needing it."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.geometry import MIN_COLUMNS, Geometry
from gridlens.engine.data.length_unit import length_unit
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Context, Level, Method
from gridlens.engine.results.prediction import Predictor
from gridlens.engine.results.strength import STRENGTHS, as_percents
from gridlens.engine.settings import Settings
from gridlens.engine.spatial.placing import is_wide, place_points
from gridlens.engine.spatial.space_time import with_time

CellCounts = int | Sequence[int] | None


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator:
    """Parameters are a method's settings and the geometry, and are checked in `fit`.

    Every estimator takes these by keyword:

    geographic
        The first two columns are longitude and latitude in degrees. None means yes for a data
        frame whose columns are named so, and otherwise no.
    scale
        Give every column the same spread. None means no, but is guessed for over six columns.
    transforms
        "none", "log" or "asinh": one for all columns, or one for each.
    cofactor
        c in asinh(x / c): one, or one for each asinh column. None chooses it from the data.
    cosine
        Compare only the rows' directions, as is usual for embeddings.
    map
        "neighbours" (the default) or "components": how over six columns, or directions, are laid
        out in `map_`. Every method but Auto runs on that map.
    unit
        Of the coordinates, such as "m", where no names such as "x [nm]" state it. A length is a
        number in that unit, or in metres for longitude and latitude, or else text such as "30 m".
    time, time_window
        The name or index of a column of X that holds time, and the span that counts as near:
        a number, or text such as "2 d" for dates and for a column named like "t [s]".

    After `fit`, `settings_` holds the settings with every choice resolved, `far_` the rows that
    lie far from the rest, and `notices_` anything else worth knowing.
    """

    _module: ClassVar[str]  # under engine/methods, imported only when it is needed
    _estimator_type: ClassVar[str | None] = None

    geographic: bool | None = None
    scale: bool | None = None
    transforms: str | Sequence[str] | None = None
    cofactor: float | Sequence[float] | None = None
    cosine: bool | None = None
    map: str | None = None
    unit: str | None = None
    time_window: float | str | None = None
    time: int | str | None = None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Run on X, an array or data frame of 2 to 4,096 columns. `y` is ignored."""
        method: Method[Any] = import_module(f"gridlens.engine.methods.{self._module}").METHOD
        settings, geometry = self._settings(method.settings), self._settings(Geometry)
        assert isinstance(geometry, Geometry)
        values, names = as_numbers(dates_as_seconds(X, self.time)), column_names(X)
        if values.ndim == 2 and values.shape[1] < MIN_COLUMNS:  # in scikit-learn's words
            raise GridLensError(
                "X has {n} feature(s) (shape={shape}) while a minimum of 2 is required.",
                n=values.shape[1],
                shape=values.shape,
            )
        points = self._place(X, values, geometry, sample_weight)
        outcome = method.run(points, settings, Context())
        self.n_features_in_ = values.shape[1]
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, object)
        self.geographic_ = points.space.geographic
        self.map_ = points.shown if points.wide else None
        self.settings_ = outcome.settings
        self.far_ = points.bulk.far
        self.notices_ = tuple(notice.text for notice in outcome.notices)
        if len(self.far_):
            rows = ", ".join(map(str, self.far_[:5])) + (", …" if len(self.far_) > 5 else "")
            far = tr("These rows, counted from 0, lie far from the rest: {rows}", rows=rows)
            self.notices_ = (far, *self.notices_)
        self._keep(points, outcome)
        return self

    def _place(
        self, X: Any, values: FloatArray, geometry: Geometry, weights: ArrayLike | None
    ) -> Points:
        """Also note the order of the columns, if the places are not first or time is not last."""
        names, count = column_names(X), values.shape[1] if values.ndim == 2 else 0
        time = time_column(self.time, names, count)
        if geometry.time_window and time is None:
            raise GridLensError("A time window needs a column of time.")
        order = [at for at in range(count) if at != time]
        places = values if time is None else values.take(order, axis=1)
        if is_wide(len(order), geometry):
            if time is not None:
                raise GridLensError("Time goes with at most 5 other columns, and not with cosine.")
        elif names and count:
            moved, geometry = recognise_places([names[at] for at in order], places, geometry)
            if moved:
                order, places = [order[at] for at in moved], places.take(moved, axis=1)
        own = [names[at] for at in order] if names else []
        unit = length_unit(own, [*map(stated_unit, own)], geometry)
        points = place_points(places, geometry, weights, unit)
        if time is not None:
            stated = None if holds_dates(X, time) else stated_unit(names[time]) if names else ""
            points, self.time_window_ = with_time(
                points, values[:, time], geometry.time_window, stated, UNWATCHED
            )
            order.append(time)
        self._order = None if order == sorted(order) else order
        return points

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise GridLensError(
                "Invalid parameter {name} for {estimator}. It takes {known}.",
                name=repr(name),
                estimator=type(self).__name__,
                known=", ".join(known),
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = (f"{name}={one!r}" for name, one in self.get_params().items() if one is not None)
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # only scikit-learn calls this

        return Tags(estimator_type=self._estimator_type, target_tags=TargetTags(required=False))

    def _settings(self, group: type[Settings]) -> Settings:
        return group(**{name: getattr(self, name, None) for name in group.kinds()})

    def _keep(self, points: Points, outcome: Any) -> None:
        raise NotImplementedError


class _Deferred:
    """A value that is computed when it is first read, or else when it is pickled."""

    def __init__(self, compute: Callable[[], Any]) -> None:
        self._state: dict[str, Any] = {"compute": compute}

    def get(self) -> Any:
        if compute := self._state.get("compute"):
            self._state = {"value": compute()}
        return self._state["value"]

    def __getstate__(self) -> dict[str, Any]:
        return {"_state": {"value": self.get()}}


class Clusterer(Estimator):
    """After `fit`, `labels_` numbers the clusters from 0 by falling size, with -1 for noise.

    `finding_` is the kind of structure that the method saw, if it tells. `strength_`, `levels_`
    and `predict` read the X that was fitted, which is not copied, and refuse if it has changed.
    """

    _estimator_type = "clusterer"
    labels_: Int32Array

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Int32Array:
        return self.fit(X, y, sample_weight).labels_

    def predict(self, X: ArrayLike) -> Int32Array:
        """The cluster of the nearest fitted point, or -1 for a row outside every cluster.

        After a fit on a data frame, a frame's columns are found by name.
        """
        if "_predictor" not in vars(self):
            # Whoever can catch scikit-learn's own error has imported it.
            error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", GridLensError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        fitted, names = list(getattr(self, "feature_names_in_", ())), column_names(X)
        if fitted and names and names != fitted:
            if missing := [name for name in fitted if name not in names]:
                raise GridLensError("X lacks the columns {names}.", names=", ".join(missing))
            X = X[fitted]  # type: ignore[index, call-overload]
        values = as_numbers(dates_as_seconds(X, self.time))
        if values.ndim != 2:
            raise GridLensError("X needs a row for each point. Reshape your data.")
        if values.shape[1] != self.n_features_in_:
            raise GridLensError(
                "X has {count} features, but {estimator} is expecting {known} features as input.",
                count=values.shape[1],
                estimator=type(self).__name__,
                known=self.n_features_in_,
            )
        if not np.isfinite(values).all():
            raise GridLensError("The points contain NaN or infinity.")
        self._require_unchanged()
        return self._predictor.predict(values.take(self._order, axis=1) if self._order else values)

    @property
    def strength_(self) -> FloatArray:
        """For each row, from 0 for noise to 1, in hundredths. Only Auto and Hot spots have it."""
        return np.asarray(self._computed("strength_"))

    @property
    def levels_(self) -> tuple[Level, ...]:
        """The values of `detail` at which Auto sees structure, with their numbers of clusters."""
        return tuple(self._computed("levels_"))

    def _computed(self, name: str) -> Any:
        if name not in vars(self).get("_deferred", ()):
            raise AttributeError(f"{self!r} has no {name}, or has not been fitted")
        self._require_unchanged()
        return self._deferred[name].get()

    def _some_rows(self) -> bytes:
        coords = self._predictor.coords
        return coords[:: len(coords) // 1000 + 1].tobytes()

    def _require_unchanged(self) -> None:
        if self._some_rows() != self._fitted_rows:
            raise GridLensError("X was changed in place after fit. Fit again, or fit a copy.")

    def _keep(self, points: Points, outcome: Any) -> None:
        strength, self._deferred = outcome.strength, dict[str, _Deferred]()
        if strength:
            self._deferred["strength_"] = _Deferred(lambda: STRENGTHS[as_percents(strength())])
        if outcome.levels:
            self._deferred["levels_"] = _Deferred(partial(outcome.levels, UNWATCHED))
        self._predictor = Predictor.of(points, outcome)
        self._fitted_rows = self._some_rows()
        self.finding_ = outcome.finding
        self.labels_ = outcome.labels
        self.cluster_sizes_ = outcome.sizes
        self.n_clusters_ = len(outcome.sizes)


class BoundaryFinder(Estimator):
    """After `fit`, `coarse_`, `fine_` and `noise_` are boolean masks of the rows."""

    def _keep(self, points: Points, outcome: Any) -> None:
        self.coarse_, self.fine_, self.noise_ = outcome.coarse, outcome.fine, outcome.noise


@dataclass(eq=False, repr=False)
class AutoCluster(Clusterer):
    """Clusters of any shape, size and density, with no settings needed.

    A higher `detail` gives more clusters. None means chosen from the data.
    """

    _module = "auto.method"

    detail: float | None = None
    min_cluster_size: int | None = None


@dataclass(eq=False, repr=False)
class HotSpots(Clusterer):
    """Places with more points than their surroundings explain. All else is noise.

    `radius` is a length; with None each spot finds its own size and shape. `significance` is the
    false discovery rate, 0.05 by default.
    After `fit`, `observed_`, `expected_` and `p_values_` have an entry for each cluster.
    """

    _module = "hotspots.method"

    radius: float | str | None = None
    significance: float | None = None
    min_cluster_size: int | None = None

    def _keep(self, points: Points, outcome: Any) -> None:
        super()._keep(points, outcome)
        excess = outcome.excess
        self.observed_, self.expected_ = excess.observed, excess.expected
        self.p_values_ = excess.p_values


@dataclass(eq=False, repr=False)
class GECM(Clusterer):
    """Grid clustering with border-point extraction (Qiu and Shen, 2006).

    `cells` is the number of intervals, for all axes or for each, or else `cell_size` is their
    length; `ddt` the density ratio above which a neighbouring cell joins; `epsilon` the border
    tolerance. None means chosen from the data.
    """

    _module = "gecm.method"

    cells: CellCounts = None
    ddt: float | None = None
    epsilon: float | None = None
    min_cluster_size: int | None = None
    cell_size: float | str | None = field(default=None, kw_only=True)


@dataclass(eq=False, repr=False)
class GRPC(Clusterer):
    """Grid clustering on a ladder of density thresholds (Zhou, Yi and Wu, 2008).

    Give either `cells` or `cell_size`, and either `levels` (rungs of the ladder, from 0) or
    `thresholds` (densities). None means chosen from the data. After `fit`, `thresholds_` is the
    whole ladder.
    """

    _module = "grpc.method"

    cells: CellCounts = None
    levels: int | Sequence[int] | None = None
    thresholds: float | Sequence[float] | None = None
    min_cluster_size: int | None = None
    cell_size: float | str | None = field(default=None, kw_only=True)

    def _keep(self, points: Points, outcome: Any) -> None:
        super()._keep(points, outcome)
        self.thresholds_ = outcome.ladder


@dataclass(eq=False, repr=False)
class DBSCAN(Clusterer):
    """Exact DBSCAN (Ester et al., 1996). A border point joins its nearest core point.

    A core point has `min_samples` points, or that much weight, within the length `eps`, itself
    included. None means chosen from the data. After `fit`, `eps_` is that length as a number.
    `predict` gives the cluster of the nearest core point within eps.
    """

    _module = "dbscan.method"

    eps: float | str | None = None
    min_samples: int | None = None

    @property
    def core_sample_indices_(self) -> Int64Array:
        return np.asarray(self._computed("core_sample_indices_"))

    def _keep(self, points: Points, outcome: Any) -> None:
        super()._keep(points, outcome)
        self._deferred["core_sample_indices_"] = _Deferred(outcome.core_points)
        self.eps_ = outcome.eps


@dataclass(eq=False, repr=False)
class BGN(BoundaryFinder):
    """Boundary points from each cell's neighbours on a grid (Li, 2015).

    `reach` is how many cells away a neighbour may lie, and `threshold` the boundary degree above
    which a side is open. Give either `cells` or `cell_size`. None means chosen from the data.
    """

    _module = "boundaries.bgn"

    cells: CellCounts = None
    reach: int | None = None
    threshold: float | None = None
    cell_size: float | str | None = field(default=None, kw_only=True)


@dataclass(eq=False, repr=False)
class RobustBoundary(BoundaryFinder):
    """Boundary points where the density drops significantly, also in background noise.

    `contrast` is how sharp the drop must be, and `significance` how many standard errors.
    """

    _module = "boundaries.robust"

    contrast: float | None = None
    significance: float | None = None


def column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def stated_unit(name: str) -> str:
    from gridlens.engine.files.names import unit_of  # arrays need none of this

    return unit_of(name)


def time_column(time: Any, names: list[str], count: int) -> int | None:
    if time is None or time in names:
        return None if time is None else names.index(time)
    if isinstance(time, bool) or not isinstance(time, Integral) or not -count <= int(time) < count:
        raise GridLensError("time must be a column of X, not {value}.", value=repr(time))
    return int(time) % count


def holds_dates(X: Any, column: int) -> bool:
    return bool(column_names(X)) and "date" in str(X[column_names(X)[column]].dtype).lower()


def dates_as_seconds(X: Any, time: Any) -> Any:
    """A frame whose column of time holds dates, as an array with their seconds since 1970."""
    names = column_names(X)
    at = time_column(time, names, len(names)) if names else None
    if at is None or not holds_dates(X, at):
        return X
    since = np.asarray(X[names[at]], "datetime64[us]") - np.datetime64(0, "us")
    others = as_numbers(X[[name for name in names if name != names[at]]])
    return np.insert(others, at, since / np.timedelta64(1, "s"), axis=1)


def recognise_places(
    names: list[str], values: FloatArray, asked: Geometry
) -> tuple[list[int] | None, Geometry]:
    """Treat a frame of longitudes and latitudes as the window would, but never guess a scale."""
    from gridlens.engine.data.guess_geometry import resolve_geometry  # arrays need none of this

    order, geometry = resolve_geometry(names, values, asked, by_values=False)
    return None if order == sorted(order) else order, replace(geometry, scale=asked.scale)


def as_numbers(X: Any) -> FloatArray:
    """An array of float64 passes through untouched."""
    if hasattr(X, "toarray"):
        raise GridLensError("Sparse matrices are not supported. Pass X.toarray().")
    if np.ma.is_masked(X):
        raise GridLensError("The points contain masked values. Leave those rows out.")
    try:
        array = np.asarray(X)
        if array.dtype == object and hasattr(X, "iloc"):  # pandas' own NA is no float
            array = X.to_numpy(na_value=np.nan)
        if array.dtype.kind != "c":
            return array.astype(np.float64, copy=False)
    except ValueError as error:
        raise GridLensError("Every column must hold numbers: {cause}", cause=error) from None
    raise GridLensError("Complex data not supported. Coordinates must be real numbers.")
