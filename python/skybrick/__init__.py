"""Skybrick in Python: `show` draws weather data in Jupyter, and `convert` writes a dataset."""

# xarray and anywidget are imported only where they are used, since each takes longer than a small job.

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import command
from .command import Error, Inputs, Option

if TYPE_CHECKING:
    import xarray as xr

    from .viewer import Viewer

__all__ = ["Error", "convert", "show"]


def convert(data: xr.Dataset | Inputs, path: str | os.PathLike[str], **options: Option) -> Path:
    """Write `data` as a dataset in the folder `path`, or add to the one there, and return that folder.

    `data` is an xarray Dataset, a path or URL or a list of them, or a source such as "gfs". A Dask-backed
    Dataset takes a task a time step, on the current scheduler. `options` are those of `skybrick convert`,
    such as `variables=["t", "wind_speed"]` or `replace=True`.
    """
    folder = Path(path).expanduser().absolute()
    if (inputs := command.inputs_of(data)) is not None:
        command.report(command.convert(inputs, folder, options))
    else:
        from . import jobs

        command.report(jobs.convert(data, folder, options, on_workers=True))
    return folder


def show(
    data: xr.Dataset | Inputs, *, scene: dict[str, Any] | None = None, height: int = 560, **options: Option
) -> Viewer:
    """Return a Jupyter widget that draws `data`, starting with `scene`, and is `height` pixels high.

    `data` is as for `convert`, or the folder of a dataset. `options` are those of `skybrick view`.
    """
    from .server import Server
    from .viewer import Viewer

    return Viewer(Server(data, options), scene=scene or {}, height=height)
