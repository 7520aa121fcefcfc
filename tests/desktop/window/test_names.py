"""Labels and names outlast reruns, reloads, changed sources, later releases and other windows."""

import json
import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from releases import change_method, name_clusters, write_towns
from user import read_rows

from gridlens.desktop.dialogs import questions
from gridlens.engine.recipe import recipe_from_choices
from gridlens.engine.results.corrections import parse_correction

PROJECTS = Path(__file__).parents[2] / "analysis" / "projects"
NAMED = {"Berlin": "Berlin", "Munich": "Munich"}


@pytest.fixture
def towns(tmp_path):
    return write_towns(tmp_path / "towns.csv")


@pytest.fixture
def user(newcomer, towns):
    """A user who has named Berlin and Munich, and hidden Cologne."""
    newcomer.drop(towns)
    for row, name in enumerate(NAMED):
        field = newcomer.name_cluster(row)
        QTest.keyClicks(field, name)
        QTest.keyClick(field, Qt.Key.Key_Return)
        newcomer.settle()
    newcomer.document.tag(2, hidden=True)
    return newcomer


def exported_names(user):
    """Each name, and the one town whose rows have it."""
    rows = read_rows(user.export(user.menus.export_rows, "out.csv"))
    pairs = {(row["cluster_name"], row["town"]) for row in rows if row.get("cluster_name")}
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def save(user):
    return user.export(user.menus.save, "work.gridlens")


def reopen(user, path):
    user.quit()
    user.launch()
    user.drop(path)


def unplaced(user):
    return [tag.name for tag in user.document.placement.unplaced]


def test_names_follow_their_points_when_munich_outgrows_berlin(user, towns):
    path = save(user)
    write_towns(towns, more_in_munich=40)
    user.answers.append("Open anyway")
    reopen(user, path)
    assert (user.shown.names, user.shown.hidden) == ({0: "Munich", 1: "Berlin"}, {2})
    assert exported_names(user) == NAMED


def test_reloading_keeps_the_names_and_so_does_saving_then(user, towns):
    path = save(user)
    write_towns(towns, more_in_munich=40)
    user.keys("Ctrl+R")
    user.keys("Ctrl+S")
    assert json.loads(path.read_text())["names"] == {"0": "Munich", "1": "Berlin"}
    reopen(user, path)
    assert exported_names(user) == NAMED


def test_a_reload_can_be_undone_and_redone(user, towns):
    reopen(user, save(user))
    user.keys("Ctrl+A")
    write_towns(towns, more_in_munich=40)
    for keys, rows, first in [
        ("Ctrl+R", 740, "Munich"),
        ("Ctrl+Z", 700, "Berlin"),
        ("Ctrl+Y", 740, "Munich"),
    ]:
        user.keys(keys)
        assert (len(user.shown.selection), user.shown.names[0]) == (rows, first)
        assert exported_names(user) == NAMED


def test_a_name_whose_rows_left_is_listed_saved_and_returns_with_them(user, towns):
    lines = towns.read_text().splitlines(keepends=True)
    towns.write_text("".join(line for line in lines if "Berlin" not in line))
    user.keys("Ctrl+R")
    assert unplaced(user) == ["Berlin"] and "Berlin" in user.window.messages.notices[0].text
    reopen(user, save(user))
    assert unplaced(user) == ["Berlin"] and exported_names(user) == {"Munich": "Munich"}
    towns.write_text("".join([lines[0], *lines[:0:-1]]))
    user.keys("Ctrl+R")
    assert not unplaced(user) and exported_names(user) == NAMED


def test_names_of_merged_clusters_wait_and_one_is_placed_with_a_click(user):
    user.method("gecm")
    user.type(user.window.clustering.fields["gecm"]["ddt"].field, "0.1")
    user.type(user.window.clustering.fields["gecm"]["cells"].field, "2")
    assert unplaced(user) == ["Berlin", "Munich", ""] and exported_names(user) == {}
    user.press("Place Munich on cluster 0")
    user.press("Discard (hidden, no name)")
    reopen(user, save(user))
    assert user.shown.names == {0: "Munich"} and unplaced(user) == ["Berlin"]


def test_version_1_of_auto_offers_each_name_its_likeliest_cluster(newcomer, tmp_path):
    for name in ("auto.csv", "auto.gridlens"):
        path = shutil.copy(PROJECTS / name, tmp_path)
    newcomer.drop(path)
    assert not newcomer.shown.names and not newcomer.shown.hidden
    newcomer.press("Place…")
    for label, name in enumerate(["Berlin", "Munich", "Cologne"]):
        newcomer.press(f"Place {name} on cluster {label}")
    assert exported_names(newcomer) == NAMED | {"Cologne": "Cologne"}
    assert newcomer.shown.hidden == {2} and not newcomer.window.clusters.unplaced.isVisible()
    newcomer.keys("Ctrl+Z")
    newcomer.click_cell(newcomer.window.clusters.view, 0, 1)
    newcomer.press("Place Cologne on cluster 0")
    assert newcomer.shown.names[0] == "Cologne" and unplaced(newcomer) == ["Berlin"]


@pytest.mark.parametrize("method", ["auto", "grpc"])
def test_a_later_release_shows_the_saved_labels_until_run_again(user, monkeypatch, method):
    user.method(method)
    labels, path = user.labels, save(user)
    change_method(monkeypatch, method)
    reopen(user, path)
    assert np.array_equal(user.labels, labels) and exported_names(user) == NAMED
    assert "finds others" in user.window.messages.notices[0].text
    assert user.presentation.playback.last == 0 and not user.menus.copy_python.isEnabled()
    user.click_point(0)
    assert (
        "saved in the project" in user.presentation.inspection.value.explanations[0][1].reasons[0]
    )
    for page in ("map", "clusters"):
        user.window.sidebar.open(page)
        user.settle()
    user.method("robust", user.window.boundary)
    user.keys("Ctrl+S")
    reopen(user, path)
    assert np.array_equal(user.labels, labels) and user.document.result.boundary

    user.press("Run again")
    assert user.shown.names == {0: "Munich", 1: "Berlin"} and exported_names(user) == NAMED
    assert user.presentation.playback.last > 0 and user.document.unsaved
    user.keys("Ctrl+Z")
    assert np.array_equal(user.labels, labels) and not user.document.unsaved


def test_saved_labels_that_still_hold_get_their_steps(user):
    steps = user.presentation.playback.last
    reopen(user, save(user))
    assert user.presentation.playback.last == steps > 0 and not user.window.messages.notices


def test_saving_during_a_run_saves_its_labels(user):
    user.paths.append(path := user.folder / "work.gridlens")
    user.window.clustering.choice.buttons["gecm"].click()
    user.menus.save.trigger()
    user.settle()
    saved = json.loads(path.read_text())
    assert saved["resolved"]["clustering"]["method"] == "gecm" and "labels" in saved["arrays"]
    assert saved["names"] == {"0": "Berlin", "1": "Munich"} and not user.document.unsaved


def test_saving_over_another_window_s_changes_asks_first(user):
    path = save(user)
    user.keys("Ctrl+S")
    name_clusters(path, "Theirs")
    user.document.tag(0, name="Ours")
    user.answers.append("Cancel")
    user.keys("Ctrl+S")
    assert "another window" in user.asked[0] and "Theirs" in path.read_text()
    assert user.document.unsaved
    user.answers.append("Replace it")
    user.keys("Ctrl+S")
    assert "Ours" in path.read_text()
    name_clusters(path, "Theirs")
    user.answers.append("Save under another name…")
    copy = user.export(user.menus.save, "copy.gridlens")
    assert "Theirs" in path.read_text() and "Ours" in copy.read_text()


def test_no_name_ever_sits_on_another_towns_rows(user, towns, monkeypatch):
    """A random walk of what changes clusters. GRIDLENS_WALK and GRIDLENS_SEED set it too."""
    chance, path = random.Random(int(os.environ.get("GRIDLENS_SEED", "0"))), save(user)
    monkeypatch.setattr(questions, "choose", lambda *_: 0)
    lines = write_towns(towns, more_in_munich=400).read_text().splitlines(keepends=True)

    def change_source():
        gone = chance.choice(["Berlin", "Munich", "Cologne", "none", "none"])
        kept = [line for line in lines[1:] if gone not in line]
        towns.write_text("".join([lines[0], *chance.sample(kept, chance.randint(300, 420))]))
        user.keys("Ctrl+R")

    def choose(**choices):
        recipe = recipe_from_choices(choices)
        field = "where" if "where" in choices else "clustering"
        user.document.change("", **{field: getattr(recipe, field)})

    def restart():
        user.keys("Ctrl+S")
        reopen(user, path)

    def edit():
        user.document.correct(parse_correction(chance.choice(["split 0", "move 1 to noise"])))

    actions = [
        change_source,
        restart,
        edit,
        lambda: user.keys(chance.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"])),
        lambda: choose(method=chance.choice(["auto", "gecm", "grpc", "dbscan", "hotspots"])),
        lambda: choose(detail=chance.choice([0, 0.2, 0.5, 0.5, 0.8])),
        lambda: choose(method="dbscan", eps=chance.choice(["3 km", "20 km", "450 km"])),
        lambda: choose(where=chance.choice([[], [], "lat > 50", "lon < 12", "lon < 13.4"])),
    ]
    change_source()
    placed = 0
    for _ in range(int(os.environ.get("GRIDLENS_WALK", "250")) // 5):
        chance.choice(actions)()
        user.settle()
        if user.document.clustering and not user.document.stale:
            codes, names = user.document.dataset.column_categories("town")
            for label, name in user.document.names.items():
                assert {names[code] for code in codes[user.labels == label]} <= {name}
                placed += 1
    assert placed
