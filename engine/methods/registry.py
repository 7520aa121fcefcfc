"""Every method, by its key. The first of each kind is the default."""

from typing import Any

from gridlens.engine.methods.applied import METHOD as APPLIED
from gridlens.engine.methods.auto.method import METHOD as AUTO
from gridlens.engine.methods.boundaries.bgn import METHOD as BGN
from gridlens.engine.methods.boundaries.robust import METHOD as ROBUST
from gridlens.engine.methods.dbscan.method import METHOD as DBSCAN
from gridlens.engine.methods.gecm.method import METHOD as GECM
from gridlens.engine.methods.grpc.method import METHOD as GRPC
from gridlens.engine.methods.hotspots.method import METHOD as HOT_SPOTS
from gridlens.engine.methods.method import Boundary, Clustering, Method
from gridlens.engine.settings import Settings

CLUSTERERS: dict[str, Method[Clustering]] = {
    method.key: method for method in (AUTO, HOT_SPOTS, GECM, GRPC, DBSCAN)
}
BOUNDARY_FINDERS: dict[str, Method[Boundary]] = {method.key: method for method in (ROBUST, BGN)}

_BY_SETTINGS: dict[type[Settings], Method[Any]] = {
    method.settings: method
    for method in (*CLUSTERERS.values(), *BOUNDARY_FINDERS.values(), APPLIED)
}


def method_of(settings: Settings) -> Method[Any]:
    return _BY_SETTINGS[type(settings)]
