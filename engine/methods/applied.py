"""A project's clusters in place of a method. `project/applying.py` labels the points with them."""

from dataclasses import dataclass
from typing import NoReturn

from gridlens.engine.language import tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Clustering, Method
from gridlens.engine.settings import Settings, Text, setting


@dataclass(frozen=True, kw_only=True)
class Applied(Settings):
    apply: str = setting("", Text("Project", "Label the rows with this project's clusters."))


def _refuse(*_: object) -> NoReturn:
    raise GridLensError("These clusters come from a project, so there is no method to run again.")


METHOD: Method[Clustering] = Method(
    key="apply",
    title=tr_noop("Saved clusters"),
    summary="",
    citation="",
    settings=Applied,
    layers=(),
    run=_refuse,
)
