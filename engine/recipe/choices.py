"""A recipe as flat, named choices: the keywords of `analyse` and the flags of the batch command."""

from collections.abc import Mapping
from typing import Any

from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.region import Region
from gridlens.engine.files.reading import Reading
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Method
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS, method_of
from gridlens.engine.recipe import Recipe
from gridlens.engine.settings import Choice, Settings

BOUNDARY_PREFIX = "boundary_"  # BGN has `cells` too


def recipe_from_choices(choices: Mapping[str, Any]) -> Recipe:
    """`method` and `boundary` name the methods, or are None. Every other None is left open."""
    left = {name: value for name, value in choices.items() if value is not None}

    def take(group: type[Settings], prefix: str = "") -> Any:
        kinds = {name: kind for name, kind in group.kinds().items() if prefix + name in left}
        return group(
            **{
                name: kind.check(prefix + name, left.pop(prefix + name))
                for name, kind in kinds.items()
            }
        )

    def method(name: str, methods: Mapping[str, Method[Any]], prefix: str = "") -> Any:
        key = left.pop(name, False)
        if key is False:
            return None
        key = next(iter(methods)) if key is True else key
        return take(methods[Choice("", "", tuple(methods)).check(name, key)].settings, prefix)

    if "method" not in choices:
        left["method"] = True
    columns, within = left.pop("columns", None), left.pop("within", ())
    if isinstance(columns, str):
        raise GridLensError(tr("columns must be a list of 2 to 6 names or indices."))
    recipe = Recipe(
        reading=take(Reading),
        columns=None if columns is None else tuple(columns),
        weight=left.pop("weight", None),
        geometry=take(Geometry),
        within=(within,) if isinstance(within, Region) else tuple(within),
        clustering=method("method", CLUSTERERS),
        boundary=method("boundary", BOUNDARY_FINDERS, BOUNDARY_PREFIX),
    )
    for name in left:
        raise GridLensError(_misplaced(name))
    if recipe.clustering is None and recipe.boundary is None:
        raise GridLensError(tr("Choose a clustering method, a boundary method or both."))
    return recipe


def choices_of(recipe: Recipe) -> dict[str, Any]:
    """The inverse of `recipe_from_choices`, without what is left open."""
    parts = {"columns": recipe.columns, "weight": recipe.weight, "within": recipe.within or None}
    choices: dict[str, Any] = {name: part for name, part in parts.items() if part is not None}
    choices |= recipe.geometry.given()
    choices["method"] = None
    if recipe.clustering:
        choices |= {"method": method_of(recipe.clustering).key, **recipe.clustering.given()}
    if recipe.boundary:
        choices["boundary"] = method_of(recipe.boundary).key
        choices |= {BOUNDARY_PREFIX + name: one for name, one in recipe.boundary.given().items()}
    return choices | recipe.reading.given()


def method_settings() -> dict[str, list[Method[Any]]]:
    """The name of every method's every setting, and the methods that have it."""
    owners: dict[str, list[Method[Any]]] = {}
    for prefix, methods in (("", CLUSTERERS), (BOUNDARY_PREFIX, BOUNDARY_FINDERS)):
        for method in methods.values():
            for name in method.settings.kinds():
                owners.setdefault(prefix + name, []).append(method)
    return owners


def _misplaced(name: str) -> str:
    owners = method_settings().get(name)
    if not owners:
        return tr("There is no setting called {name}.", name=repr(name))
    keys = ", ".join(method.key for method in owners)
    return tr("{name} is a setting of another method. Choose one of: {keys}.", name=name, keys=keys)
