"""What is remembered between launches, and the language. A damaged value reads as its default."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QSettings, QTranslator

from gridlens.engine.language import use_translator
from gridlens.resources import FOLDER

RECENT_FILES = 10

CONTEXT = "GridLens"
LANGUAGES = {"en": "English", "zh_CN": "简体中文（模型翻译）"}


class Preferences:
    def __init__(self, path: Path | None = None) -> None:
        ini = QSettings.Format.IniFormat
        self._store = (
            QSettings(str(path), ini)
            if path
            else QSettings(ini, QSettings.Scope.UserScope, "gridlens", "gridlens")
        )

    def get[T](self, key: str, default: T) -> T:
        value = self._store.value(key)
        return value if isinstance(value, type(default)) else default

    def put(self, key: str, value: object) -> None:
        self._store.setValue(key, value)
        self._store.sync()

    def recent(self) -> list[Path]:
        paths = (self.get(f"recent/{place}", "") for place in range(RECENT_FILES))
        return [Path(path) for path in paths if path]

    def remember(self, path: Path) -> None:
        self.set_recent(list(dict.fromkeys([path.absolute(), *self.recent()])))

    def set_recent(self, paths: list[Path]) -> None:
        self._store.remove("recent")
        for place, path in enumerate(paths[:RECENT_FILES]):
            self._store.setValue(f"recent/{place}", str(path))
        self._store.sync()


def install_translators(application: QCoreApplication, choice: str) -> list[QTranslator]:
    """`choice` is one of LANGUAGES; anything else follows the system."""
    locale = QLocale(choice) if choice in LANGUAGES else QLocale.system()
    if locale.language() != QLocale.Language.Chinese:
        return []
    qt_folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    translators = []
    for name, folder in (("qtbase", qt_folder), ("gridlens", str(FOLDER / "translations"))):
        translator = QTranslator(application)
        if translator.load(f"{name}_zh_CN", folder):
            application.installTranslator(translator)
            translators.append(translator)
    use_translator(lambda text: QCoreApplication.translate(CONTEXT, text))
    return translators
