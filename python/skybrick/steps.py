"""Where a Dataset can be cut into time steps."""

import re
from collections.abc import Hashable, Iterator
from itertools import product
from math import prod

import xarray as xr

Dims = tuple[Hashable, ...]

TIME_NAME = re.compile("time|step|lead|forecast_(hour|period)", re.IGNORECASE)


def is_time(data: xr.Dataset, dim: Hashable) -> bool:
    """One that is missed only makes the jobs larger: what a dimension means is for the command to say."""
    along = {name: variable for name, variable in data.variables.items() if variable.dims == (dim,)}
    # A radar's times are those of its rays.
    if "azimuth" in along:
        return False
    labels = [dim, *(variable.attrs.get("standard_name") for variable in along.values())]
    return (
        any(TIME_NAME.search(str(label)) for label in labels)
        or any(variable.dtype.kind in "mM" for variable in along.values())
        or isinstance(data.indexes.get(dim), xr.CFTimeIndex)
    )


def timelines(data: xr.Dataset) -> Iterator[tuple[xr.Dataset, Dims]]:
    """Each part of `data` that has its own dimensions of time, such as netCDF-Java's `time` and `time1`."""
    times = [dim for dim in data.dims if is_time(data, dim)]
    shapes = [set(variable.dims) for variable in data.data_vars.values()]
    # Bounds and lists of radars are no fields, and would leave a job with nothing to convert.
    fields = [shape for shape in shapes if len(shape - set(times)) >= 2] or [max(shapes, key=len)]
    used = [tuple(dim for dim in times if dim in field) for field in fields]
    for dims in dict.fromkeys(used):
        if not any(set(dims) < set(other) for other in used):
            yield data.drop_dims(set().union(*used) - set(dims)), dims


def batches(data: xr.Dataset, dims: Dims, most_bytes: int) -> Iterator[xr.Dataset]:
    """As many steps at a time as fit, and at least one."""
    count = most_bytes * prod(data.sizes[dim] for dim in dims) // data.nbytes
    spans = {}
    for dim in reversed(dims):
        size, length = data.sizes[dim], max(1, count)
        spans[dim] = [slice(start, start + length) for start in range(0, size, length)]
        count //= size
    for parts in product(*spans.values()):
        yield data.isel(dict(zip(spans, parts, strict=True)))
