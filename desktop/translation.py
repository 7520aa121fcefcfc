"""Show the interface, and the engine's words, in the user's language."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from gridlens.engine.language import use_translator
from gridlens.resources import FOLDER

CONTEXT = "GridLens"
LANGUAGES = {"en": "English", "zh_CN": "简体中文（模型翻译）"}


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
