"""Strengths, levels, findings and steadiness in the window."""

from itertools import pairwise
from threading import Event

import numpy as np
import pytest
from graded import grade
from PySide6.QtWidgets import QApplication
from user import read_rows

from gridlens.engine.render.legend import WEAK
from gridlens.engine.render.points import pick
from gridlens.engine.results import stability


@pytest.fixture
def calls(monkeypatch):
    return grade(monkeypatch)


def legend(user):
    return {one.title: one.count for one in user.canvas.plot.picture.composition.entries}


def test_strength_stays_out_of_the_way_until_it_is_asked_for(calls, user):
    view = user.window.view
    assert not view.least.isVisible() and not calls["strength"]
    user.pick(view.colour, "Strength")
    assert user.canvas.plot.picture.composition.key.title == "Strength" and view.least.isVisible()
    user.click_point(7)
    strength = user.document.clustering.strength()[7]
    assert user.window.inspector.title.text().endswith(f"Strength {strength:.2f}")
    user.method("gecm")
    assert view.colour.currentText() == "Cluster" and view.colour.findText("Strength") < 0
    assert not view.least.isVisible() and not view.core.isVisible()


def test_core_members_are_shown_exported_copied_saved_and_undone(calls, user):
    found, view = user.document.clustering, user.window.view
    user.press("Core members…")
    user.type(view.least.field, "0.6")
    user.click(view.column, view.column.rect().topLeft() + view.column.rect().center() / 10)
    assert user.document.clustering is found
    rows = read_rows(user.export(user.menus.export_rows, "core.csv"))
    assert min(float(row["strength"]) for row in rows) == 0.6
    assert legend(user)["Core members"] == len(rows) < len(user.labels)
    assert legend(user)["Weaker members"] == found.sizes.sum() - len(rows)
    user.menus.copy_command.trigger()
    user.settle()
    assert "--min-strength 0.6 --strength" in QApplication.clipboard().text()

    project = user.export(user.menus.save, "work.gridlens")
    user.menus.undo.trigger()
    user.menus.undo.trigger()
    user.settle()
    assert "Weaker members" not in legend(user) and not view.least.field.text()
    assert len(read_rows(user.export(user.menus.export_rows, "all.csv"))) == len(user.labels)
    user.answers.append("Don't save")
    user.drop(project)
    assert view.least.isVisible() and legend(user)["Core members"] == len(rows)
    assert read_rows(user.export(user.menus.export_rows, "again.csv")) == rows


def test_weaker_members_that_are_switched_off_are_neither_drawn_nor_picked(calls, user):
    user.document.change_membership("min_strength", 0.6)
    user.presentation.set_layer(WEAK.key, False)
    user.presentation.set_layer("noise", False)
    user.settle()
    drawn = user.canvas.plot.picture.composition
    everywhere = type(drawn.home)(-100, 100, -100, 100)
    assert pick(drawn.index, drawn.colours, everywhere, 1)[1] == legend(user)["Core members"]


def test_levels_are_marked_side_by_side_and_a_click_goes_there(calls, user):
    marks = user.window.clustering.fields["auto"]["detail"].marks
    assert [one.text() for one in marks.buttons] == ["2", "3", "1,400"]
    boxes = [one.geometry() for one in marks.buttons]
    assert all(left.right() < right.left() for left, right in pairwise(boxes))
    assert all(marks.rect().contains(box) for box in boxes)
    user.click(marks.buttons[2])
    assert user.document.recipe.clustering.detail == 0.535 and calls["levels"] == 1
    user.type(user.window.clustering.fields["auto"]["min_cluster_size"].field, "20")
    assert calls["levels"] == 2


def test_the_finding_is_beside_the_count_or_is_the_answer(calls, user, monkeypatch):
    summary = user.window.status.summary
    assert "3 clusters (groups)" in summary.text()
    grade(monkeypatch, finding="too few points to tell")
    user.type(user.window.clustering.fields["auto"]["min_cluster_size"].field, "5000")
    assert "·  Too few points to tell  ·" in summary.text() and "noise" not in summary.text()


def test_the_excess_comes_first_in_the_table(calls, user):
    user.window.sidebar.open("clusters")
    user.settle()
    model = user.window.clusters.model
    assert [one.key for one in model.statistics[:3]] == ["size", "ratio", "p-value"]
    assert [model.index(row, 3).data() for row in range(2)] == ["0.020", "<0.001"]


def test_an_unsteady_answer_says_so_beside_its_count(user):
    summary = user.window.status.summary
    user.method("grpc")
    assert "unsteady" not in summary.text()
    fields = user.window.clustering.fields["grpc"]
    for name, text in (("cells", "120"), ("thresholds", "1.5"), ("min_cluster_size", "3")):
        user.type(fields[name].field, text)
    assert f"{user.labels.max() + 1} clusters, unsteady" in summary.text()
    user.press("Reset")
    assert "unsteady" not in summary.text()


def test_the_picture_and_the_table_never_wait_for_the_reruns(user, monkeypatch):
    go, rerun = Event(), stability._rerun

    def slow(*given):
        while not go.wait(0.01):
            given[-1].check()
        return rerun(*given)

    monkeypatch.setattr(stability, "_rerun", slow)
    model = user.window.clusters.model
    user.window.sidebar.open("clusters")
    user.window.clustering.use("grpc")
    try:
        user.qtbot.waitUntil(
            lambda: (
                not user.document.stale
                and user.shown.result is user.document.result
                and "mean mass" in [one.key for one in model.statistics]
            ),
            timeout=100_000,
        )
        assert "stability" not in [one.key for one in model.statistics]
    finally:
        go.set()
    user.settle()
    assert np.min(next(one.values for one in model.statistics if one.key == "stability")) > 0.9
