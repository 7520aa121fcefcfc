import os
from importlib.resources import files

from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # offscreen, Qt finds no fonts there
    os.environ.setdefault("QT_QPA_FONTDIR", str(files("matplotlib") / "mpl-data/fonts/ttf"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
