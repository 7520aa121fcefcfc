"""Icons, translations and generated samples."""

from pathlib import Path

FOLDER = Path(__file__).parent


def icon_path(name: str) -> Path:
    return FOLDER / "icons" / f"{name}.svg"
