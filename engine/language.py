"""The hook through which the window translates text, the engine's included."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def use_translator(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def tr(text: str, /, **values: object) -> str:
    """Translate `text`, then fill in its {named} fields. Users' text goes in as a value."""
    return _translate(text).format(**values) if values else _translate(text)


def tr_noop(text: str) -> str:
    """Mark text that is declared at import and passed to `tr` when it is shown."""
    return text
