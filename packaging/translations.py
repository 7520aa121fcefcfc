"""Bring the Qt translation files up to date with the source.

New sentences are added as unfinished, for Qt Linguist or a text editor. Run it again to compile.
"""

import ast
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "resources" / "translations"
SOURCES = ("desktop", "engine", "resources")
ENGLISH_ONLY = ROOT / "engine" / "batch"
TRANSLATED = {  # the places of the arguments that users read
    **dict.fromkeys(("tr", "tr_noop"), slice(1)),
    **dict.fromkeys(("GridLensError", "Ambiguous", "UnknownUnit"), slice(1)),
    **dict.fromkeys(("SourceMoved", "ProjectChanged", "UnknownSystem", "NoPoints"), slice(1)),
    **dict.fromkeys(("Number", "Choice", "Text", "Switch"), slice(2)),
    **dict.fromkeys(("Length", "Duration", "LengthUnit"), slice(2)),
    "Layer": slice(1, 3),
}


def sentences() -> list[str]:
    """Every literal that is passed to `tr`, at once or when it is shown."""
    files = sorted(file for folder in SOURCES for file in (ROOT / folder).rglob("*.py"))
    trees = (ast.parse(file.read_bytes()) for file in files if ENGLISH_ONLY not in file.parents)
    found: set[str] = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.Call(func=ast.Name(id=name), args=arguments) if name in TRANSLATED:
                texts = arguments[TRANSLATED[name]]
                found |= {str(one.value) for one in texts if isinstance(one, ast.Constant)}
    return sorted(found - {""})


def read(path: Path) -> dict[str, str]:
    messages = ElementTree.parse(path).iter("message")
    return {one.findtext("source", ""): one.findtext("translation", "") for one in messages}


def write(path: Path, translations: dict[str, str]) -> None:
    root = ElementTree.Element("TS", version="2.1", language=path.stem.partition("_")[2])
    root.append(ElementTree.Comment(" Model-translated. "))
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "GridLens"
    for sentence in sentences():
        message, text = ElementTree.SubElement(context, "message"), translations.get(sentence)
        ElementTree.SubElement(message, "source").text = sentence
        state = {} if text else {"type": "unfinished"}
        ElementTree.SubElement(message, "translation", state).text = text
    ElementTree.indent(root)
    path.write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


if __name__ == "__main__":
    for catalogue in FOLDER.glob("*.ts"):
        write(catalogue, read(catalogue))
        subprocess.run([Path(sys.executable).parent / "pyside6-lrelease", catalogue], check=True)
