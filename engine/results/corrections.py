"""A user's correction of the clusters, and the line of text that stands for it.

    merge 1 2                  split 0                  inside 0 method=hotspots radius=3
    move 3 to noise            move 0 to new within x y 0,0 5,0 5,5

Numbers are those that the clusters have after the corrections before it.
"""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gridlens.engine.data.region import Region, parse_region, region_words
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import CLUSTERERS, method_of
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.settings import Choice, Settings

NEW = -3  # in place of a label: a cluster that does not exist yet
_TARGETS = {"noise": NOISE, "new": NEW}
_NUMBER = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True)
class Correction:
    verb: str  # merge, split, move or inside
    clusters: tuple[int, ...] = ()  # none stands for all: to move, and to cluster inside
    to: int | None = None  # where points move: a cluster, NOISE or NEW
    region: Region | None = None  # only the points in it move
    settings: Settings | None = None  # of the method that runs inside
    basis: str = ""  # a checksum of the method's labels that it was made on; empty for any

    def map_columns(self, convert: Callable[[int | str], int | str]) -> Correction:
        return replace(self, region=self.region.map_columns(convert) if self.region else None)

    @property
    def text(self) -> str:
        words = [self.verb, *map(str, self.clusters)]
        if self.to is not None:
            words += ["to", {v: k for k, v in _TARGETS.items()}.get(self.to, str(self.to))]
        if self.region:
            region = self.region.map_columns(lambda c: f"#{c + 1}" if isinstance(c, int) else c)
            x, y, corners = region_words(region)
            words += ["within", x, y, *corners.split()]
        if self.settings:
            words.append(f"method={method_of(self.settings).key}")
            for name, value in self.settings.given().items():
                values = value if isinstance(value, tuple) else (value,)
                words.append(f"{name}={','.join(map(str, values))}")
        return shlex.join(words)

    @property
    def title(self) -> str:
        """For the Edit menu, and for "Why?"."""
        which = ", ".join(map(str, self.clusters[:8])) + ", …" * (len(self.clusters) > 8)
        if self.verb == "merge":
            return tr("Merge clusters {which}", which=which)
        if self.verb == "split" or (self.to == NEW and len(self.clusters) == 1):
            return tr("Split cluster {which}", which=which)
        if self.settings:
            method = tr(method_of(self.settings).title)
            if not which:
                return tr("Run {method} inside every cluster", method=method)
            return tr("Run {method} inside cluster {which}", method=method, which=which)
        if self.to == NOISE:
            return tr("Move points to noise")
        if self.to == NEW:
            return tr("Move points to a new cluster")
        return tr("Move points to cluster {which}", which=self.to)


def parse_corrections(given: Any) -> tuple[Correction, ...]:
    return tuple(map(parse_correction, given if isinstance(given, list | tuple) else [given]))


def parse_correction(text: Any) -> Correction:
    try:
        return _parse(*shlex.split(text if isinstance(text, str) else ""))
    except GridLensError:
        raise
    except ValueError, TypeError:
        raise GridLensError(
            "{text} is no edit. Write it like one of these: {examples}.",
            text=repr(text)[:200],
            examples='"merge 1 2", "split 0", "move 3 to noise", '
            '"move to 2 within x y 0,0 5,5", "inside 0 method=hotspots"',
        ) from None


def _parse(verb: str, *words: str) -> Correction:
    count = next((at for at, word in enumerate(words) if not _NUMBER.fullmatch(word)), len(words))
    clusters, rest = tuple(dict.fromkeys(map(int, words[:count]))), list(words[count:])
    match verb, rest:
        case "merge", [] if len(clusters) > 1:
            return Correction(verb, clusters)
        case "split", [] if len(clusters) == 1:
            return Correction(verb, clusters)
        case "move", ["to", target] if clusters:
            return Correction(verb, clusters, _target(target))
        case "move", ["to", target, "within", x, y, *corners]:
            region = parse_region(x, y, " ".join(corners)).map_columns(_column)
            return Correction(verb, clusters, _target(target), region)
        case "inside", _:
            return Correction(verb, clusters, settings=_settings(rest))
    raise ValueError


def _target(word: str) -> int:
    if word not in _TARGETS and not _NUMBER.fullmatch(word):
        raise ValueError
    return _TARGETS[word] if word in _TARGETS else int(word)


def _column(word: int | str) -> int | str:
    number = re.fullmatch(r"#([1-9][0-9]{0,8})", str(word))
    return int(number[1]) - 1 if number else word


def _settings(words: list[str]) -> Settings:
    given = dict(word.split("=", 1) for word in words)
    key = Choice("", "", tuple(CLUSTERERS)).check("method", given.pop("method", "auto"))
    group, values = CLUSTERERS[key].settings, dict[str, Any]()
    for name, text in given.items():
        if (kind := group.kinds().get(name)) is None:
            raise GridLensError("There is no setting called {name}.", name=repr(name))
        several = kind.many and "," in text
        values[name] = list(map(kind.parse, text.split(","))) if several else kind.parse(text)
    return group(**values)
