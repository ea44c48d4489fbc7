"""Converts an xarray Dataset in jobs of the command, which may run at once and in any order."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from socket import gethostname
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr

from . import command, netcdf, steps
from .command import Error, Options

# Without Dask, small steps share a job, since each job has to start and to publish.
BATCH_BYTES = 64 << 20
WORK_FOLDER = ".skybrick"
# A network's file system may show a new file late.
MARK_PATIENCE_S = 3


def convert(data: object, folder: Path, options: Options, *, on_workers: bool) -> list[str]:
    """Returns the jobs' remarks. Unless they run `on_workers`, those only compute, and need no `folder`."""
    if not isinstance(data, xr.Dataset):
        remedy = "; call its .to_dataset()" if hasattr(data, "to_dataset") else ""
        raise TypeError(f"give an xarray Dataset, a path or a source, not {type(data).__name__}{remedy}")
    if options.get("times") or options.get("run"):
        raise Error("choose the times and the run of a Dataset with its .sel()")
    if not any(variable.size for variable in data.data_vars.values()):
        raise Error("the Dataset holds no values")
    remarks: list[str] = []
    for part, dims in steps.timelines(data):
        if on_workers and any(variable.chunks for variable in part.variables.values()):
            remarks += run_tasks(part, dims, folder, options)
        else:
            # xarray reads on one core, so one job reads while the other converts.
            with ThreadPoolExecutor(2) as pool:
                job = partial(run_job, folder=folder, options=options)
                remarks += chain.from_iterable(pool.map(job, steps.batches(part, dims, BATCH_BYTES)))
    return remarks


def run_job(data: xr.Dataset, folder: Path, options: Options) -> list[str]:
    with TemporaryDirectory(prefix="skybrick-") as scratch:
        file = str(Path(scratch, "dataset.nc"))
        netcdf.write(data, Path(file))
        try:
            # The last remark is what the folder holds so far.
            *remarks, _ = command.convert([file], folder, options)
        except Error as error:
            raise Error(str(error).replace(file, "the Dataset")) from None
    return [remark.replace(file, "the Dataset") for remark in remarks]


def run_tasks(data: xr.Dataset, dims: steps.Dims, folder: Path, options: Options) -> list[str]:
    import dask.array

    blocks, shells = [], {}
    for name, variable in data.variables.items():
        chunks = {dim: 1 if dim in dims else -1 for dim in variable.dims}
        blocks += [variable.to_base_variable().chunk(chunks, name=uuid4().hex).data, variable.dims]
        shells[name] = (variable.dims, variable.attrs, variable.encoding)
    with marked(folder) as mark:
        task = partial(run_task, shells, list(data.coords), data.attrs, mark, folder, options)
        # With every dimension in the result, Dask fuses a step's reading into its task, and reads none ahead.
        tasks = dask.array.blockwise(
            task,
            tuple(data.dims),
            *blocks,
            name=f"skybrick-{uuid4().hex}",
            adjust_chunks=dict.fromkeys(data.dims, 1),
            meta=np.empty((0,) * len(data.dims), object),
        )
        return [remark for told in np.ravel(tasks.compute()) for remark in told.splitlines()]


def run_task(
    shells: dict[Any, Any],
    coordinates: list[Any],
    attributes: dict[Any, Any],
    mark: Path,
    folder: Path,
    options: Options,
    *blocks: np.ndarray,
) -> np.ndarray:
    deadline = time.monotonic() + MARK_PATIENCE_S
    while not mark.exists():
        if time.monotonic() > deadline:
            raise Error(f"a worker on {gethostname()} cannot see {folder}; give a folder that all share")
        time.sleep(0.1)
    variables = {
        name: xr.Variable(dims, block, *rest)
        for (name, (dims, *rest)), block in zip(shells.items(), blocks, strict=True)
    }
    step = xr.Dataset(variables, attrs=attributes).set_coords(coordinates)
    return np.array("\n".join(run_job(step, folder, options)), object, ndmin=len(step.dims))


@contextmanager
def marked(folder: Path) -> Iterator[Path]:
    """A new file in `folder`. A worker that lacks it would write its steps to a disk of its own."""
    work = folder / WORK_FOLDER
    made = [path for path in (work, folder) if not path.exists()]
    # A folder of other things must stay one that the command refuses.
    if folder in made or not any(folder.iterdir()):
        work.mkdir(parents=True, exist_ok=True)
    mark = (work if work.is_dir() else folder) / f"mark-{uuid4().hex}"
    mark.touch()
    try:
        yield mark
    finally:
        mark.unlink(missing_ok=True)
        for path in made:
            with suppress(OSError):
                path.rmdir()
