"""CM1 output, laid out as its `writeout_nc.F` does. Each field is x + 2 y + 3 z in km, plus the minutes."""

import numpy as np
import xarray as xr
from common import save

FACES = {"x": [-6.0, -2, 0, 1, 2], "y": [10.0, 12, 14, 16], "z": [0.0, 0.5, 1.5, 4]}
WAYS = {"x": "west-east location of", "y": "south-north location of", "z": "nominal height of"}
TOP_KM = 4.0


def output(ground_km: float = 0) -> xr.Dataset:
    """On a stretched grid, over ground that rises by `ground_km` a km to the north."""
    data = xr.Dataset(coords={"time": ("time", np.float32([0, 5400]), {"units": "seconds"})})
    for axis, faces in FACES.items():
        centres = np.convolve(faces, [0.5, 0.5], "valid")
        for name, km, what in [(f"{axis}h", centres, "scalar"), (f"{axis}f", faces, "staggered")]:
            data[name] = (
                name,
                np.float32(km),
                {"units": "km", "long_name": f"{WAYS[axis]} {what} grid points"},
            )
    ground = ground_km * data.yh + 0 * data.xh
    for name, units, (x, y, z) in [
        ("th", "K", (data.xh, data.yh, data.zh)),
        ("u", "m/s", (data.xf, data.yh, data.zh)),
        ("v", "m/s", (data.xh, data.yf, data.zh)),
        ("w", "m/s", (data.xh, data.yh, data.zf)),
    ]:
        height = z + ground_km * y * (TOP_KM - z) / TOP_KM
        values = (data.time / 60 + 0 * z + 2 * y + x + 3 * height).drop_attrs(deep=False)
        data[name] = values.astype("f4").assign_attrs(units=units)
    data["zs"] = (0 * data.time + 1000 * ground).drop_attrs(deep=False).assign_attrs(units="m")
    return data.assign(ztop=("one", [TOP_KM], {"units": "km"}))


def write() -> None:
    data = output()
    motion = {"umove": ("time", [12.5, 12.5]), "vmove": ("time", [3.0, 3.0])}
    save(data.assign(**motion, f_cor=("one", [5e-5])), "cm1_flat")
    save(data[["u"]], "cm1_one_wind")
    older = data.rename(xh="ni", xf="nip1", yh="nj", yf="njp1", zh="nk", zf="nkp1")
    older.ni.attrs["units"], older.nj.attrs["units"] = "degree_east", "degree_north"
    save(older.assign_coords(time=("time", [0.0, 90], {"units": "minutes since 2000-07-03"})), "cm1_older")

    hills = output(0.05)
    save(hills, "cm1_terrain")
    heights = hills.zs + 1000 * hills.zh * (1 - hills.zs / 1000 / TOP_KM)
    save(hills.drop_vars(["zs", "ztop"]).assign(zhval=heights.transpose(*hills.th.dims)), "cm1_heights")
    holes = data.th.where(1000 * data.zh > hills.zs, -999999.9)
    save(hills[["zs"]].assign(th=holes).assign_attrs(missing_value=np.float32(-999999.9)), "cm1_interpolated")
