import pytest

from gridlens.desktop.canvas.canvas import Canvas


@pytest.fixture
def new_canvas(qtbot):
    """Makes canvases, and fails the test if any of them met an error."""

    errors = []

    def make():
        canvas = Canvas()
        qtbot.addWidget(canvas, before_close_func=Canvas.shut_down)
        canvas.failed.connect(errors.append)
        canvas.resize(700, 520)
        with qtbot.waitActive(canvas):
            canvas.show()
            canvas.activateWindow()
        return canvas

    yield make
    assert not errors


@pytest.fixture
def canvas(new_canvas):
    return new_canvas()


@pytest.fixture
def settle(qtbot):
    def wait(canvas, scene=None):
        if scene:
            canvas.show_scene(scene)
        qtbot.waitUntil(lambda: not canvas.busy, timeout=120_000)

    return wait
