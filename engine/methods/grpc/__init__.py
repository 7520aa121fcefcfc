"""GRPC: cut the cells at density thresholds, and connect those that touch."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.grpc.layers import LAYERS
from gridlens.engine.methods.grpc.run import GrpcClustering, run_grpc
from gridlens.engine.methods.grpc.settings import GrpcSettings
from gridlens.engine.methods.method import Method

__all__ = ["METHOD", "GrpcClustering", "GrpcSettings"]

METHOD = Method(
    key="grpc",
    title="GRPC",
    summary=tr_noop(
        "Points are counted in cells, and the counts give a ladder of density thresholds. Touching"
        " cells above the chosen threshold form a cluster. Several thresholds cut the cells into"
        " bands, which separates a dense cluster from a sparse one around it. It is the fastest"
        " method."
    ),
    citation="Zhou, Yi and Wu, Computer Engineering 34(9), 2008",
    settings=GrpcSettings,
    layers=LAYERS,
    run=run_grpc,
)
