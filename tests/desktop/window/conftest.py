import pytest
from PySide6.QtCore import QThread
from user import User, write_blobs


@pytest.fixture
def newcomer(qtbot, monkeypatch, tmp_path):
    """A user in front of an empty window."""
    user = User(qtbot, monkeypatch, tmp_path)
    yield user
    user.quit()
    assert not any(thread.isRunning() for thread in user.window.findChildren(QThread))
    assert not user.answers and not user.paths, "a dialog that was expected did not appear"


@pytest.fixture
def blobs(tmp_path):
    return write_blobs(tmp_path / "blobs.csv")


@pytest.fixture
def user(newcomer, blobs):
    """A user who has dropped a file of three blobs on the window."""
    newcomer.drop(blobs)
    return newcomer
