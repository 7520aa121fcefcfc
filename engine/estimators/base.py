"""What every estimator shares: parameters, `fit`, and the two kinds of outcome."""

import inspect
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import Int32Array
from gridlens.engine.data.geometry import MIN_COLUMNS, Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.estimators.inputs import as_numbers, column_names, recognise_places
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Context, Method
from gridlens.engine.settings import Settings


class Estimator:
    """Parameters are a method's settings and the geometry, and are checked in `fit`.

    Every estimator takes these by keyword:

    geographic
        The first two columns are longitude and latitude in degrees. None means yes for a data
        frame whose columns are named so, and otherwise no.
    scale
        Give every column the same spread.
    transforms
        "none", "log" or "asinh": one for all columns, or one for each.

    After `fit`, `settings_` holds the settings with every choice resolved, `far_` the rows that
    lie far from the rest, and `notices_` anything else worth knowing.
    """

    _package: ClassVar[str]  # under engine/methods, imported only when it is needed
    _estimator_type: ClassVar[str | None] = None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Run on X, an array or data frame of 2 to 6 columns. `y` is ignored."""
        method = self._method()
        settings, geometry = self._settings(method.settings), self._settings(Geometry)
        assert isinstance(geometry, Geometry)
        values, names = as_numbers(X), column_names(X)
        if values.ndim == 2 and values.shape[1] < MIN_COLUMNS:  # in scikit-learn's words
            text = tr_noop("X has {n} feature(s) (shape={shape}) while a minimum of 2 is required.")
            raise GridLensError(tr(text, n=values.shape[1], shape=values.shape))
        if names and values.ndim == 2:
            values, geometry = recognise_places(names, values, geometry)
        points = make_points(values, geometry, sample_weight)
        outcome = method.run(points, settings, Context())
        self.n_features_in_ = values.shape[1]
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, object)
        self.geographic_ = points.space.geographic
        self.settings_ = outcome.settings
        self.far_ = points.bulk.far
        self.notices_ = tuple(notice.text for notice in outcome.notices)
        if len(self.far_):
            rows = ", ".join(map(str, self.far_[:5])) + (", …" if len(self.far_) > 5 else "")
            far = tr("These rows, counted from 0, lie far from the rest: {rows}", rows=rows)
            self.notices_ = (far, *self.notices_)
        self._keep(outcome)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        known = self._defaults()
        for name in params.keys() - known.keys():
            raise GridLensError(
                tr(
                    "Invalid parameter {name} for {estimator}. It takes {known}.",
                    name=repr(name),
                    estimator=type(self).__name__,
                    known=", ".join(known),
                )
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if getattr(self, name) is not default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # only scikit-learn calls this

        return Tags(estimator_type=self._estimator_type, target_tags=TargetTags(required=False))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: one.default for name, one in inspect.signature(cls).parameters.items()}

    @classmethod
    def _method(cls) -> Method[Any]:
        method: Method[Any] = import_module(f"gridlens.engine.methods.{cls._package}").METHOD
        return method

    def _settings(self, group: type[Settings]) -> Settings:
        return group(**{name: getattr(self, name) for name in group.kinds()})

    def _keep(self, outcome: Any) -> None:
        raise NotImplementedError


class Clusterer(Estimator):
    """After `fit`, `labels_` numbers the clusters from 0 by falling size, with -1 for noise."""

    _estimator_type = "clusterer"
    labels_: Int32Array

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Int32Array:
        return self.fit(X, y, sample_weight).labels_

    def _keep(self, outcome: Any) -> None:
        self.labels_ = outcome.labels
        self.cluster_sizes_ = outcome.sizes
        self.n_clusters_ = len(outcome.sizes)


class BoundaryFinder(Estimator):
    """After `fit`, `coarse_`, `fine_` and `noise_` are boolean masks of the rows."""

    def _keep(self, outcome: Any) -> None:
        self.coarse_, self.fine_, self.noise_ = outcome.coarse, outcome.fine, outcome.noise
