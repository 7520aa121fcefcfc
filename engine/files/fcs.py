"""Flow and mass cytometry's FCS, through flowio. Events come out scaled and compensated."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flowio import FlowData

from gridlens.engine.arrays import FloatArray
from gridlens.engine.files.library import choose_layer, columns_of, reading, table_of
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice

_FORWARD, _SIDE = (re.compile(rf"{way}SC?(?![a-z])", re.IGNORECASE) for way in "FS")
_NO_SIGNAL = re.compile(
    r"(hdr-t|.*time|.*(event|cell).?(length|number|count|#)|center|offset|(pulse.?)?width"
    r"|residual|index|sample.?id|file.?n.*|[a-z]{1,2}ssc.*|.*-w)$",
    re.IGNORECASE,
)


def read(source: Source, request: ReadRequest) -> Table:
    with reading(request):
        data = source.read(0, source.size)

        def data_set(offset: int, only_text: bool) -> Any:
            # Many instruments put the end of the data one byte too far.
            file = io.BytesIO(data)
            return FlowData(file, True, only_text=only_text, nextdata_offset=offset)

        offsets = [0]
        while (step := int(data_set(offsets[-1], True).text.get("nextdata", 0))) > 0:
            offsets.append(offsets[-1] + step)
        layer = choose_layer(request, [str(at + 1) for at in range(len(offsets))])
        flow = data_set(offsets[int(layer) - 1], False)
        events, channels = flow.as_array(), [name.strip() for name in flow.pnn_labels]
        if len(events) < flow.event_count:
            raise EOFError(tr("rows are missing"))
        events = events[: flow.event_count]
        notices = _compensate(events, channels, flow.text)
        markers = [name.strip() for name in flow.pns_labels]
        names = [
            marker if markers.count(marker) == 1 and marker else f"{marker} {channel}".strip()
            for marker, channel in zip(markers, channels, strict=True)
        ]
        columns = (own for pair in zip(names, events.T, strict=True) for own in columns_of(*pair))
        table = table_of(request, columns, layer)
    scatter = [[at for at, n in enumerate(channels) if way.match(n)] for way in (_FORWARD, _SIDE)]
    signals = [
        at
        for at, name in enumerate(channels)
        if not (_NO_SIGNAL.match(name) or any(at in way for way in scatter))
    ]
    table.long_tailed = frozenset(signals)
    table.units = ("",) * len(names)  # brackets in a marker's name hold no unit
    if all(scatter):  # the first plot of any gating, by the pulses' areas if it has them
        table.position = tuple(min(way, key=lambda at: channels[at][-1] != "A") for way in scatter)
    elif len(signals) > 1:
        table.position = tuple(sorted(signals, key=lambda at: not markers[at])[:2])
    table.notices += notices
    return table


def _compensate(
    events: FloatArray, channels: Sequence[str], keywords: Mapping[str, str]
) -> tuple[Notice, ...]:
    """Solve observed = true @ spillover, in place. The keyword lists n, n names and n² numbers."""
    text = next((keywords[key] for key in ("spillover", "spill") if key in keywords), "")
    if text.strip() in ("", "0"):
        return ()
    try:
        first, *rest = (word.strip() for word in text.split(","))
        count = int(first)
        spillover = np.array(rest[count:], np.float64).reshape(count, count)
        if np.array_equal(spillover, np.eye(count)):
            return ()
        own = [
            int(name) - 1 if name.isdigit() and name not in channels else channels.index(name)
            for name in rest[:count]
        ]
        events[:, own] = events[:, own] @ np.linalg.inv(spillover)
    except ValueError, IndexError:
        return (
            Notice(
                tr("The file's spillover matrix does not fit its channels, and was not applied.")
            ),
        )
    return (Notice(tr("{count} channels were compensated with the file's matrix.", count=count)),)
