"""Reads a modifier's mesh from a file, as the command does: with karst_model_read()."""

from __future__ import annotations

import ctypes
import os
from typing import Any

import numpy as np

from . import raw
from ._values import ErrorRoom, failure, to_text, wrong


def read_model(context: int, folder: str, path: Any) -> dict[str, Any]:
    """Gives the options `vertices` and `triangles`. A path starts from `folder`, or else from here."""
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise wrong("model", "a path", path)
    beside = os.path.join(folder, os.fsdecode(path))
    path = beside if os.path.isfile(beside) else os.fsdecode(path)
    name, made, error = to_text(path, "model"), ctypes.POINTER(raw.karst_model)(), ErrorRoom()
    if code := raw.karst_model_read.plain(context, name, raw.KARST_MODEL_SHAPE, ctypes.byref(made), error):
        raise failure(code, error)
    try:
        model = made.contents
        return {
            "vertices": np.ctypeslib.as_array(model.positions, (model.vertex_count, 3)).copy(),
            "triangles": np.ctypeslib.as_array(model.indices, (model.index_count // 3, 3)).copy(),
        }
    finally:
        raw.karst_model_destroy(made)
