"""read_table: a file of any supported kind to a Table."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from regcore.tables.options import Reading, ReadOptions
from regcore.tables.table import Table

Source = str | os.PathLike | bytes | BinaryIO


def read_table(source: Source, options: ReadOptions | None = None, **overrides: Any) -> Table:
    """Read a path, bytes or a binary file object. Keywords override fields of `options`."""
    options = (options or ReadOptions()).replace(**overrides)
    if isinstance(source, str | os.PathLike):
        source = Path(source).read_bytes()
    data = source if isinstance(source, bytes) else source.read()
    types = dict(options.types)
    frame = pd.read_csv(io.BytesIO(data), dtype={name: str for name in types if types[name] != "number"})
    for name in frame:
        frame[name] = frame[name].astype(float if frame[name].dtype.kind in "if" else "category")
    return Table(frame, np.arange(2, len(frame) + 2), (), Reading("text", header_row=1, separator=","))
