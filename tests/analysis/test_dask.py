"""The manual's examples of edits and new data, with Dask on a cluster of local processes."""

import numpy as np
import pandas as pd
from analysis.test_examples import run_examples
from distributed import Client, LocalCluster, get_task_stream


def test_the_manuals_partitions_are_predicted_by_other_processes(survey, monkeypatch):
    monkeypatch.chdir(survey.parent)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": "dask"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
        get_task_stream(client) as tasks,
    ):
        made = run_examples("edits-and-new-data.md")
    written = pd.read_parquet("labelled")
    assert any("label" in str(task["key"]) or "parquet" in str(task["key"]) for task in tasks.data)
    assert np.array_equal(written.cluster, made["model"].predict(made["events"]))
    assert set(written.cluster) >= {0, 1} and (written.cluster >= 0).mean() > 0.95
