"""Redraw the pictures of the window in the docs. They show generated samples."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlens.desktop.preferences import Preferences
from gridlens.desktop.window import Window
from gridlens.resources.samples import SAMPLES
from gridlens.resources.tours import GECM

HERE = Path(__file__).parent


def picture(window):
    QTest.qWait(50)
    while window.busy:
        QTest.qWait(10)
    QTest.qWait(200)  # for the status bar
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", image.size().toTuple(), image.constBits()).convert("RGB")


def open_sample(window, key):
    for _ in range(2):  # the first time includes loading the kernels
        window.opener.open_sample(next(sample for sample in SAMPLES if sample.key == key))
        picture(window)


def step_through(window):
    for _ in range(2):
        window.opener.open_tour(GECM)
        picture(window)
    window.tour.begin(None)
    playback, frames = window.presentation.playback, []
    for step in range(playback.last + 1):
        playback.seek(step)
        frames.append(picture(window))
    # Weighing colours by the root of their counts keeps those of small text and swatches.
    counts, colours = zip(*Image.fromarray(np.vstack(frames[::5])).getcolors(1 << 24), strict=True)
    weighed = np.repeat(np.array(colours, np.uint8), np.sqrt(counts).astype(int), axis=0)
    palette = Image.fromarray(weighed[None]).quantize(255, Image.Quantize.MEDIANCUT, kmeans=5)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    times = [1100] * playback.last + [3000]
    first.save(HERE / "step-through.gif", save_all=True, append_images=rest, duration=times, loop=0)


def heat_map(window, folder):
    markers = ["CD3", "CD4", "CD8", "CD19", "CD14", "CD56", "CD45RA", "HLA-DR"]
    kinds = {"CD4 T cells": "11000010", "CD8 T cells": "10100000", "B cells": "00010011"}
    kinds |= {"Monocytes": "00001001", "NK cells": "00000110"}
    high = np.array([[*map(int, own)] for own in kinds.values()])
    high = high.repeat((3000, 1800, 1200, 800, 500), axis=0)
    values = np.random.default_rng(0).normal(4 * high, 0.7 + 0.2 * high)
    path = Path(folder, "panel.csv")
    np.savetxt(path, values, "%.3f", ",", header=",".join(markers), comments="")
    window.opener.open_path(path)
    picture(window)
    for label, name in enumerate(kinds):
        window.document.tag(label, name=name)
    window.guess.hide()
    window.sidebar.open("heat")
    window.presentation.highlight(1)
    window.presentation.set_colour_by(markers.index("CD3"))
    picture(window).save(HERE / "heat-map.png")
    window.document.history.setClean()


def stills(window):
    open_sample(window, "nested")
    window.presentation.inspection.inspect(7)
    window.sidebar.open("point")
    picture(window).save(HERE / "why.png")
    window.theme.choose("dark")
    open_sample(window, "flower")
    window.sidebar.open("clusters")
    picture(window).save(HERE / "boundaries.png")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    application.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        shown = Window(Preferences(Path(folder, "preferences.ini")))
        shown.resize(1280, 720)
        shown.show()
        step_through(shown)
        shown.resize(1560, 720)  # so that the legend lies beside the points
        heat_map(shown, folder)
        stills(shown)
        shown.close()
