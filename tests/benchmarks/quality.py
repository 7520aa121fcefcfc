"""Score every method at its default settings, beside the peers, and print Markdown tables.

    python tests/benchmarks/quality.py [--labelled DIR] [--spots DIR] [--seed N] [--gallery PNG]

--labelled takes a copy of github.com/gagolews/clustering-data-v1 (NAME.data.gz beside
NAME.labelsN.gz), and uses its sets of two and three columns. --spots takes the simulated fields of
Nieves et al. (2023), as plain-*.csv.gz and blinking-*.csv.gz with the columns x, y and label.
The peers come with the `benchmark` extra.
"""

import argparse
import sys
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import boundary_cases
import boundary_peers
import density_cases
import numpy as np
import shape_cases
import spot_cases
from scipy.spatial import KDTree
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from gridlens import engine

LOSS = 0.1  # of ARI against a peer, for a set to be listed
GALLERY = ("ellipses", "spirals in noise", "worms in noise", "nested", "islands", "cross")


def hdbscan(points):
    from fast_hdbscan import HDBSCAN

    size = max(10, int(len(points) ** 0.5))
    return HDBSCAN(min_cluster_size=size, min_samples=5).fit_predict(points)


def hdbscan_filled(points):
    """Each noise point takes the label of the nearest clustered one."""
    labels = hdbscan(points)
    kept = labels >= 0
    return labels[kept][KDTree(points[kept]).query(points)[1]] if kept.any() else labels


def plscan(points):
    from fast_hdbscan import PLSCAN

    return PLSCAN().fit_predict(points)


def dbscan(points):
    """The radius is that which makes 90% of the points core points."""
    from dbscan import DBSCAN

    least = 2 * points.shape[1] + 1
    radius = np.quantile(KDTree(points).query(points, least)[0][:, -1], 0.9)
    return DBSCAN(points, eps=float(radius), min_samples=least)[0]


OURS = {
    "Auto": lambda points: engine.AutoCluster().fit_predict(points),
    "GECM": lambda points: engine.GECM().fit_predict(points),
    "GRPC": lambda points: engine.GRPC().fit_predict(points),
}
PEERS = {"HDBSCAN": hdbscan, "HDBSCAN, filled": hdbscan_filled, "PLSCAN": plscan, "DBSCAN": dbscan}
CLUSTERERS = OURS | PEERS


def labelled_sets(folder):
    for path in sorted(folder.rglob("*.data.gz")):
        name, points = path.name.removesuffix(".data.gz"), np.loadtxt(path, ndmin=2)
        if points.shape[1] in (2, 3):
            files = sorted(path.parent.glob(f"{name}.labels*.gz"))
            yield name, points, [np.loadtxt(file, dtype=int) for file in files]


def density_sets(seeds):
    for name, make in density_cases.CASES.items():
        for seed in seeds:
            for n in (5_000, 50_000):
                points, truth = make(n, np.random.default_rng(seed))
                yield name, points, [truth]


def shape_sets(seeds):
    for name, make in shape_cases.CASES.items():
        for seed in seeds:
            points, truth = make(np.random.default_rng(seed))
            yield name, points, [truth]


def held_out_sets(seeds):
    """scikit-learn's generators, which played no part in choosing any constant."""
    for seed in seeds:
        for n in (500, 1_500, 5_000):
            blobs = partial(datasets.make_blobs, n, random_state=seed)
            sheared, curve = (
                blobs(),
                datasets.make_s_curve(n // 2, noise=0.03, random_state=seed)[0],
            )
            cases = {
                "circles": datasets.make_circles(n, factor=0.5, noise=0.05, random_state=seed),
                "moons": datasets.make_moons(n, noise=0.07, random_state=seed),
                "three blobs": blobs(),
                "varied blobs": blobs(cluster_std=[1, 2.5, 0.5]),
                "sheared blobs": (sheared[0] @ [[0.6, -0.6], [-0.4, 0.8]], sheared[1]),
                "eight blobs": blobs(centers=8, cluster_std=0.8),
                "blobs in five columns": blobs(n_features=5, centers=6, cluster_std=2),
                "two sheets": (np.r_[curve, curve + np.array([2.8, 0, 0])], np.arange(n) >= n // 2),
            }
            yield from ((name, points, [truth]) for name, (points, truth) in cases.items())


def spot_sets(seeds, folder):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for slope in (False, True):
            points, truth = spot_cases.field(rng, each=20, width=0.01, slope=slope)
            yield "Generated", points, [truth]
            points, truth = spot_cases.blinking(rng, points, truth)
            yield "Generated, blinking", points, [truth]
    for kind in ("plain", "blinking") if folder else ():
        for path in sorted(folder.glob(f"{kind}-*.csv.gz")):
            table = np.genfromtxt(path, delimiter=",", names=True)
            yield f"Published, {kind}", np.c_[table["x"], table["y"]], [table["label"]]


def ari(labels, truths, strict):
    if strict:
        labels = density_cases.scatter_lost_points(labels, truths[0])
    return max(adjusted_rand_score(truth, labels) for truth in truths)


def score_sets(sets, strict, methods=CLUSTERERS):
    """For each set's name, each method's mean ARI."""
    scores = {}
    for name, points, truths in sets:
        print(name, file=sys.stderr)
        row = [ari(method(points), truths, strict) for method in methods.values()]
        scores.setdefault(name, []).append(row)
    return {name: np.mean(rows, axis=0) for name, rows in scores.items()}


def score_wide(folder):
    """Each CSV file there has measurements, and a column `label` that may have gaps."""
    import pandas

    scores = {}
    for path in sorted(folder.iterdir()):
        table = pandas.read_csv(path)
        known = table.label.notna().to_numpy()
        labels = engine.analyse(path, columns=list(table.columns.drop("label"))).labels
        scores[path.name.split(".")[0]] = [adjusted_rand_score(table.label[known], labels[known])]
    return scores | {"Mean": np.mean([*scores.values()], 0)}


def score_boundaries(noise, seed):
    """Mean F1. Each peer marks, and skips as noise, the shares that score best."""
    rows = []
    for shape in boundary_cases.SHAPES:
        for n in (5_000, 20_000):
            case = boundary_cases.make_case(shape, n, noise, seed)

            def f1(marked, case=case):
                return boundary_cases.score_boundary(case, marked).f1

            row = [
                f1(ours().fit(case.points).fine_) for ours in (engine.RobustBoundary, engine.BGN)
            ]
            for peer in (boundary_peers.border_scores, boundary_peers.lodd_scores):
                scores = peer(case.points)
                counts = (n * np.geomspace(0.01, 0.4, 12)).astype(int)
                tries = product(counts, {0, int(noise * n / 2), int(noise * n)})
                row.append(max(f1(boundary_peers.lowest(scores, *one)) for one in tries))
            rows.append(row)
    return np.mean(rows, axis=0)


def print_table(title, columns, rows):
    print(f"\n| {title} | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.2f}' for value in values)} |")


def save_gallery(path, seed):
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    sets = {name: rest for name, *rest in reversed([*shape_sets([seed]), *density_sets([seed])])}
    figure = Figure(figsize=(14, 2.05 * len(GALLERY)), layout="constrained")
    inks = colormaps["tab20"](np.r_[0:14:2, 16, 18, 1:14:2, 17, 19])  # all but the greys
    for row, name in zip(figure.subplots(len(GALLERY), len(CLUSTERERS)), GALLERY, strict=True):
        points, truths = sets[name]
        for axes, (title, method) in zip(row, CLUSTERERS.items(), strict=True):
            labels = method(points)
            colours = np.where(labels[:, None] < 0, [0.7, 0.7, 0.7, 1], inks[labels % len(inks)])
            axes.scatter(*points.T, s=2, c=colours, linewidths=0)
            axes.set(xticks=[], yticks=[], box_aspect=1)
            axes.set_title(
                f"{title} {ari(labels, truths, name in density_cases.CASES):.2f}", size=10
            )
        row[0].set_ylabel(name)
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, metavar="FOLDER")
    parser.add_argument("--spots", type=Path, metavar="FOLDER")
    parser.add_argument("--wide", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=100, help="the first of three")
    parser.add_argument("--gallery", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)  # the peers'
    seeds = range(arguments.seed, arguments.seed + 3)
    boards = {
        "Held-out generators": score_sets(held_out_sets(seeds), strict=False),
        "Generated shapes": score_sets(shape_sets(seeds), strict=False),
        "Mixed densities": score_sets(density_sets(seeds), strict=True),
    }
    if arguments.labelled:
        boards["Public labelled sets"] = score_sets(labelled_sets(arguments.labelled), strict=False)
    means = {f"{name} ({len(sets)})": np.mean([*sets.values()], 0) for name, sets in boards.items()}
    print_table("Mean ARI", CLUSTERERS, means)
    every = {name: row for sets in boards.values() for name, row in sets.items()}
    losses = {name: row for name, row in every.items() if row[len(OURS) :].max() > row[0] + LOSS}
    print_table("Where a peer beats Auto", CLUSTERERS, losses)
    finders = {"Hot spots": lambda points: engine.HotSpots().fit_predict(points)} | CLUSTERERS
    spots = score_sets(spot_sets(seeds, arguments.spots), strict=False, methods=finders)
    print_table("Mean ARI on spots", finders, spots)
    if arguments.wide:
        print_table("ARI on wide tables", ["Auto"], score_wide(arguments.wide))
    edges = {f"{noise:.0%} noise": score_boundaries(noise, arguments.seed) for noise in (0, 0.05)}
    print_table("Mean boundary F1", ("Robust", "BGN", "BORDER", "LoDD"), edges)
    if arguments.gallery:
        save_gallery(arguments.gallery, arguments.seed)


if __name__ == "__main__":
    main()
