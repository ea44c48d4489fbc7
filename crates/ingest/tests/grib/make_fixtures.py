"""Write the GRIB files of the tests beside this script, with ecCodes.

    pip install eccodes numpy pyproj
    python make_fixtures.py

Values follow formulas that the tests repeat, at the places that ecCodes gives.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import eccodes
import numpy as np
import pyproj

Keys = dict[str, int | float | str | list[int] | list[float]]
MISSING = 1e9
FIRST_LON, FIRST_LAT = "longitudeOfFirstGridPointInDegrees", "latitudeOfFirstGridPointInDegrees"
LAST_LON, LAST_LAT = "longitudeOfLastGridPointInDegrees", "latitudeOfLastGridPointInDegrees"
GRID_SECTION = {1: ("offsetSection2", "section2Length"), 2: ("offsetSection3", "section3Length")}


def message(sample: str, *settings: Keys) -> int:
    return change(eccodes.codes_grib_new_from_samples(sample), *settings)


def change(handle: int, *settings: Keys) -> int:
    for keys in settings:
        for key, value in keys.items():
            (eccodes.codes_set_array if isinstance(value, list) else eccodes.codes_set)(handle, key, value)
    return handle


def encode(handle: int, values: np.ndarray, then: Keys | None = None) -> bytes:
    eccodes.codes_set_values(handle, values.astype(float).ravel())
    return eccodes.codes_get_message(change(handle, then or {}))


def area(west: float, south: float, step: float, nx: int, ny: int) -> Keys:
    return {
        "Ni": nx, "Nj": ny, "jScansPositively": 1,
        "iDirectionIncrementInDegrees": step, "jDirectionIncrementInDegrees": step,
        FIRST_LON: west, LAST_LON: west + step * (nx - 1),
        FIRST_LAT: south, LAST_LAT: south + step * (ny - 1),
    }  # fmt: skip


def places(handle: int) -> tuple[np.ndarray, np.ndarray]:
    if eccodes.codes_is_missing(handle, "Ni"):
        count = eccodes.codes_get_array(handle, "pl").sum()
    else:
        count = eccodes.codes_get(handle, "Ni") * eccodes.codes_get(handle, "Nj")
    handle = eccodes.codes_new_from_message(encode(handle, np.arange(count)))
    lon, lat = eccodes.codes_get_array(handle, "longitudes"), eccodes.codes_get_array(handle, "latitudes")
    # ecCodes 2.50 makes GRIB1's southern polar grids true at 60° N; the manual says the nearer 60°.
    if eccodes.codes_get(handle, "gridType") == "polar_stereographic" and lat[0] < 0:
        stated = eccodes.codes_get(handle, "projString")
        (x, y), right = pyproj.Proj(stated)(lon, lat), pyproj.Proj(stated.replace("lat_ts=60", "lat_ts=-60"))
        x0, y0 = right(lon[0], lat[0])
        return right(x - x[0] + x0, y - y[0] + y0, inverse=True)
    return lon, lat


def slope(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon), np.radians(lat)
    return 100 * (np.cos(lat) * (np.cos(lon) + 2 * np.sin(lon)) + 3 * np.sin(lat))


def scanned(edition: int, grid: Keys, modes: list[int], then: Keys | None = None) -> Iterator[bytes]:
    """A grid that is given from the south-west, in each scanning mode."""
    sample, shape = f"regular_ll_pl_grib{edition}", (grid["Nj"], grid["Ni"])
    lon, lat = (array.reshape(shape) for array in places(message(sample, grid)))
    for mode in modes:
        flip = np.s_[:: 1 if mode & 0x40 else -1, :: -1 if mode & 0x80 else 1]
        values = slope(lon, lat)[flip]
        values = (values.T if mode & 0x20 else values).copy()
        if mode & 0x10:
            values[1::2] = values[1::2, ::-1].copy()
        if "jDirectionIncrementInDegrees" in grid:
            lats, lons = (
                [grid[FIRST_LAT], grid[LAST_LAT]][flip[0]],
                [grid[FIRST_LON], grid[LAST_LON]][flip[1]],
            )
        else:
            lats, lons = (array[flip].flat[[0, -1]].tolist() for array in (lat, lon))
        corners = {FIRST_LAT: lats[0], FIRST_LON: lons[0] % 360}
        if LAST_LAT in grid:
            corners |= {LAST_LAT: lats[1], LAST_LON: lons[1] if lons[1] == 360 else lons[1] % 360}
        handle = message(sample, grid, corners, {"shortName": "u", "bitsPerValue": 20})
        along_grid = eccodes.codes_get(handle, "resolutionAndComponentFlags") | 8
        eccodes.codes_set(handle, "resolutionAndComponentFlags", along_grid)
        yield encode(handle, values, {"scanningMode": mode} | (then or {}))


PLANE: Keys = {"Ni": 5, "Nj": 4, "jScansPositively": 1}
STEPS: Keys = {"DxInMetres": 300_000, "DyInMetres": 250_000}


def lambert(edition: int, lon: float, lat: float, parallels: tuple[float, float]) -> Keys:
    keys: Keys = {"gridType": "lambert", **PLANE, **STEPS, FIRST_LON: lon - 9, FIRST_LAT: lat}
    keys |= {"LoVInDegrees": lon, "Latin1InDegrees": parallels[0], "Latin2InDegrees": parallels[1]}
    return keys | ({"LaDInDegrees": parallels[0]} if edition == 2 else {})


def polar(edition: int, lat: float) -> Keys:
    keys: Keys = {"gridType": "polar_stereographic", **PLANE, **STEPS, FIRST_LON: 200, FIRST_LAT: lat}
    keys |= {"orientationOfTheGridInDegrees": 255, "projectionCentreFlag": 0 if lat > 0 else 128}
    return keys | ({"LaDInDegrees": 70 if lat > 0 else -70} if edition == 2 else {})


def turned(edition: int, grid: Keys) -> bytes:
    """Placed by PROJ: ecCodes 2.50 turns about the Earth's axis, but the manual about the grid's own."""
    sphere = pyproj.CRS("+proj=longlat +R=6371229")
    rotation = {
        "type": "Conversion", "name": "rotation", "method": {"name": "Pole rotation (GRIB convention)"},
        "parameters": [
            {"name": f"{name} (GRIB convention)", "value": value, "unit": "degree"}
            for name, value in [
                ("Latitude of the southern pole", grid["latitudeOfSouthernPoleInDegrees"]),
                ("Longitude of the southern pole", grid["longitudeOfSouthernPoleInDegrees"]),
                ("Axis rotation", 25),
            ]
        ],
    }  # fmt: skip
    crs = pyproj.crs.DerivedGeographicCRS(sphere, pyproj.crs.CoordinateOperation.from_json_dict(rotation))
    x = np.linspace(grid[FIRST_LON], grid[LAST_LON], grid["Ni"])
    y = np.linspace(grid[FIRST_LAT], grid[LAST_LAT], grid["Nj"])
    lon, lat = pyproj.Transformer.from_crs(crs, sphere, always_xy=True).transform(*np.meshgrid(x, y))
    keys: Keys = {"shortName": "u", "bitsPerValue": 20, "uvRelativeToGrid": 1}
    handle = message(f"regular_ll_pl_grib{edition}", grid, keys, {"angleOfRotationInDegrees": 25.0})
    return encode(handle, slope(lon, lat))


def arakawa(edition: int, centre: tuple[float, float], x: np.ndarray, y: np.ndarray, has_last: bool) -> bytes:
    """NCEP's rotated grid, placed by PROJ. ecCodes cannot place it, nor write it in GRIB1."""
    rotation = f"+proj=ob_tran +o_proj=longlat +R=6371229 +lon_0={centre[0]} +o_lat_p={90 - centre[1]}"
    lon, lat = pyproj.Transformer.from_crs(rotation, "+proj=longlat +R=6371229").transform(*np.meshgrid(x, y))
    lon %= 360
    keys: Keys = {"centre": 7, "shortName": "u", "bitsPerValue": 20, "uvRelativeToGrid": 1}
    keys |= {FIRST_LON: lon[0, 0], FIRST_LAT: lat[0, 0], LAST_LON: centre[0], LAST_LAT: centre[1]}
    written = encode(
        message(f"regular_ll_pl_grib{edition}", area(0, 0, 1, x.size, y.size), keys), slope(lon, lat)
    )

    def angle(degrees: float) -> bytes:
        size, per_degree = (3, 1e3) if edition == 1 else (4, 1e6)
        return (round(abs(degrees) * per_degree) | int(degrees < 0) << (8 * size - 1)).to_bytes(size)

    last = angle(lat[-1, -1] * has_last) + angle(lon[-1, -1] * has_last)
    handle = eccodes.codes_new_from_message(written)
    start, length = (eccodes.codes_get(handle, key) for key in GRID_SECTION[edition])
    own, before, after = written[start : start + length], written[:start], written[start + length :]
    if edition == 1:
        own = (34).to_bytes(3) + own[3:5] + bytes([205]) + own[6:28] + last
        before = before[:4] + len(before + own + after).to_bytes(3) + before[7:]
    else:
        own = (80).to_bytes(4) + own[4:12] + (32769).to_bytes(2) + own[14:72] + last
        before = before[:8] + len(before + own + after).to_bytes(8) + before[16:]
    return before + own + after


def grids() -> Iterator[bytes]:
    # RAP's 953 x 834 points are 0.121833 degrees apart. Its files have the first at 220.914 E, 10.591 S.
    rap = np.linspace(-476, 476, 5) * 0.121833, np.linspace(-416.5, 416.5, 4) * 0.121833
    yield from (
        arakawa(edition, (254, 54), *rap, has_last) for edition, has_last in product((1, 2), (True, False))
    )
    yield arakawa(2, (254, 54), np.linspace(-20, -8, 5), np.linspace(5, 14, 4), True)
    yield arakawa(2, (140, -30), np.linspace(-6, 6, 5), np.linspace(-3, 3, 4), True)
    equal_area: Keys = {"gridDefinitionTemplateNumber": 140, "shapeOfTheEarth": 4, **PLANE}
    equal_area |= {"standardParallelInDegrees": 54.9, "centralLongitudeInDegrees": 357.5}
    equal_area |= {"xDirectionGridLengthInMetres": 300_000, "yDirectionGridLengthInMetres": 250_000}
    yield from scanned(2, equal_area | {FIRST_LON: 345, FIRST_LAT: 45, "numberOfDataPoints": 20}, [0x40])
    rotated: Keys = {"gridType": "rotated_ll", **area(-6, -3, 3, 5, 4)}
    rotated |= {"latitudeOfSouthernPoleInDegrees": -40, "longitudeOfSouthernPoleInDegrees": 10}
    mercator: Keys = {"gridType": "mercator", **PLANE, "DiInMetres": 300_000, "DjInMetres": 250_000}
    mercator |= {FIRST_LON: 175, FIRST_LAT: -5, LAST_LON: 186.5, LAST_LAT: 2, "LaDInDegrees": 20}
    for edition in (1, 2):
        every_mode = list(range(0, 0x100, 0x10 if edition == 2 else 0x20))
        yield from scanned(edition, area(-6, 40, 3, 5, 4), every_mode)
        yield from scanned(edition, area(174, -4, 3, 5, 4), [0x00])
        yield from scanned(edition, area(0, -60, 60, 6, 3), [0x00])
        yield from scanned(edition, area(0, -60, 60, 7, 3), [0x40])  # The last column repeats the first.
        for grid in (rotated, lambert(edition, 262, 35, (30, 60)), mercator, polar(edition, 80)):
            yield from scanned(edition, grid, [0x40, 0x00, 0xE0])
        for grid in (lambert(edition, 140, -35, (-30, -30)), polar(edition, -75)):
            yield from scanned(edition, grid, [0x40])
        yield turned(edition, rotated)
        gaussian = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(8)[0]))[::-1].tolist()
        whole: Keys = {"N": 4, "Nj": 8, FIRST_LAT: gaussian[0], LAST_LAT: gaussian[-1], FIRST_LON: 0}
        regular: Keys = whole | {"Ni": 16, "iDirectionIncrementInDegrees": 22.5, LAST_LON: 337.5}
        for sample, grid in [
            ("regular_gg_pl", regular),
            ("regular_gg_pl", regular | {"Nj": 3, FIRST_LAT: gaussian[5], LAST_LAT: gaussian[7]}),
            ("reduced_gg_pl_32", whole | {LAST_LON: 337.5, "pl": [5, 9, 12, 16, 16, 12, 9, 6]}),
        ]:
            handle = message(f"{sample}_grib{edition}", grid, {"shortName": "u", "bitsPerValue": 20})
            if "pl" in grid and edition == 2:
                eccodes.codes_set(handle, "numberOfDataPoints", sum(grid["pl"]))
            yield encode(handle, slope(*places(handle)))
    radius: Keys = {
        "scaleFactorOfRadiusOfSphericalEarth": 1,
        "scaledValueOfRadiusOfSphericalEarth": 63_000_000,
    }
    for earth in ({"shapeOfTheEarth": 1, **radius}, {"shapeOfTheEarth": 5}, {"shapeOfTheEarth": 6}):
        yield from scanned(2, lambert(2, 262, 35, (30, 60)) | earth, [0x40])
    yield from scanned(2, area(-6, 40, 3, 5, 4), [0x40], {"shapeOfTheEarth": 255})
    # Angles in thousandths of a degree, with the basic angle left at 0.
    handle = message("regular_ll_pl_grib2", area(0.006, 0.04, 0.003, 5, 4), {"shortName": "u"})
    change(handle, {"subdivisionsOfBasicAngle": 1000, "bitsPerValue": 20})
    assert eccodes.codes_get(handle, FIRST_LAT) == 40
    yield encode(handle, slope(*places(handle)))


def thinned() -> Iterator[bytes]:
    """Octants as of the World Area Forecast System, then parts of a reduced Gaussian grid."""

    def linear_along_rows(handle: int, count: int) -> bytes:
        change(handle, {"bitmapPresent": 0, "bitsPerValue": 20})
        if eccodes.codes_get(handle, "edition") == 2:
            eccodes.codes_set(handle, "numberOfDataPoints", count)
        placed = eccodes.codes_new_from_message(encode(handle, np.arange(count)))
        lon, lat = (eccodes.codes_get_array(placed, key) for key in ("longitudes", "latitudes"))
        return encode(handle, ((lon + 180) % 360 - 180) * (100 + lat) / 100)

    for edition, (west, first, last) in product((1, 2), [(240, 0, 90), (330, 0, -90)]):
        rows = [9, 8, 6, 3, 2]
        keys: Keys = {"Nj": 5, FIRST_LON: west, LAST_LON: (west + 90) % 360, FIRST_LAT: first, LAST_LAT: last}
        keys |= {"jScansPositively": int(last > first), "jDirectionIncrementInDegrees": 22.5, "pl": rows}
        yield linear_along_rows(message(f"reduced_ll_sfc_grib{edition}", keys), sum(rows))
    lats = list(eccodes.codes_get_gaussian_latitudes(32))
    for edition in (1, 2):
        keys = {"Nj": 3, FIRST_LAT: lats[3], LAST_LAT: lats[5], FIRST_LON: 340, LAST_LON: 31}
        yield linear_along_rows(
            message(f"reduced_gg_pl_32_grib{edition}", keys, {"pl": [40, 45, 50]}), 6 + 6 + 7
        )


def pattern(bits: int, count: int) -> np.ndarray:
    """Whole numbers of `bits` bits, in stretches that are flat, nearly flat, smooth and noisy."""
    index, most = np.arange(count, dtype=np.int64), 2**bits - 1
    stretches = [index * 0, index % 7 // 6, index * 3 + index * index % 11, index * index * 2654435761 >> 7]
    numbers = np.choose(np.digitize(index % 480, [200, 300, 400]), stretches) & most
    numbers[-1] = most
    return numbers


def packings() -> Iterator[bytes]:
    """The level says how many bits the numbers have; with `r`, every seventh is missing."""
    complex_packings = ["grid_complex", "grid_complex_spatial_differencing"]
    cases: list[tuple[int, str, int, Keys]] = [(1, "grid_simple", bits, {}) for bits in (3, 16)]
    cases += [(2, "grid_simple", bits, {}) for bits in (1, 11)]
    cases += [(2, "grid_ccsds", bits, {}) for bits in (2, 8, 12, 24)]
    cases += [(2, "grid_ccsds", 9, {"ccsdsBlockSize": 8, "ccsdsRsi": 7})]
    cases += [(2, "grid_ccsds", 4, {"ccsdsBlockSize": 8, "ccsdsFlags": flags}) for flags in (6, 30)]
    cases += [(2, "grid_png", bits, {}) for bits in (1, 7, 13, 24)]
    cases += [(2, "grid_jpeg", bits, {}) for bits in (1, 12, 20, 23)]
    cases += [(2, packing, 12, {}) for packing in complex_packings]
    cases += [(2, complex_packings[1], 12, {"orderOfSpatialDifferencing": order}) for order in (1, 2)]
    cases += [(2, "grid_ieee", 10, {"precision": precision}) for precision in (1, 2)]
    cases += [(edition, "grid_simple", 0, {}) for edition in (1, 2)]
    for (edition, packing, bits, options), name in product(cases, ("t", "r")):
        values = 5.0 + pattern(bits, 30 * 21)
        keys: Keys = {"shortName": name, "level": 100 + bits, "missingValue": MISSING}
        if name == "r":
            values[3::7] = MISSING
            keys["bitmapPresent"] = 1
        handle = message(f"regular_ll_pl_grib{edition}", area(0, 0, 1, 30, 21), keys, {"bitsPerValue": bits})
        encode(handle, values)
        change(handle, {"packingType": packing}, options)
        if packing != "grid_ieee":
            eccodes.codes_set(handle, "bitsPerValue", bits)
        written = encode(handle, values)
        check = eccodes.codes_new_from_message(written)
        eccodes.codes_set(check, "missingValue", MISSING)
        assert eccodes.codes_get(check, "packingType") == packing, (packing, bits)
        assert (eccodes.codes_get_values(check) == values).all(), (packing, bits, name)
        yield written


def intervals() -> Iterator[bytes]:
    """Three CCSDS intervals in one message, then each in its own. ecCodes does not pad them."""
    values = pattern(9, 480)[300:468].reshape(3, 56)
    values[:, :2] = 0, 511
    for part in (values, *values):
        handle = message("regular_ll_pl_grib2", area(0, 0, 1, 8, part.size // 8), {"bitsPerValue": 9})
        encode(handle, part)
        change(handle, {"packingType": "grid_ccsds", "ccsdsBlockSize": 8, "ccsdsRsi": 7, "bitsPerValue": 9})
        yield encode(handle, part)


def code(category: int, number: int, centre: int = 98) -> Keys:
    return {"centre": centre, "parameterCategory": category, "parameterNumber": number}


def surface(kind: int, value: int, factor: int = 0, which: str = "First") -> Keys:
    keys = (f"typeOf{which}", f"scaleFactorOf{which}", f"scaledValueOf{which}")
    return {f"{key}FixedSurface": number for key, number in zip(keys, (kind, factor, value), strict=True)}


def old(centre: int, table: int, number: int) -> Keys:
    return {"centre": centre, "table2Version": table, "indicatorOfParameter": number}


def template(number: int) -> Keys:
    return {"productDefinitionTemplateNumber": number}


def small(cases: list[tuple[int, Keys]]) -> Iterator[bytes]:
    when: Keys = {"dataDate": 20240228, "dataTime": 1200, "level": 500}
    for edition, keys in cases:
        handle = message(f"regular_ll_pl_grib{edition}", area(0, 0, 1, 4, 3), when)
        values = keys.pop("value", 100) + np.arange(12)
        encode(handle, values)
        yield encode(change(handle, keys), values)


def products() -> Iterator[bytes]:
    hybrid: Keys = {"PVPresent": 1, "pv": [0.0, 2000.0, 4000.0, 0.0, 0.0, 0.0, 0.5, 1.0]}
    general: Keys = {"PVPresent": 1, "pv": [66.0, 4.0, 0.0, 0.0, 0.0, 0.0]}
    cases: list[tuple[int, Keys]] = [
        (2, code(0, 0) | surface(100, 3, -1) | {"indicatorOfUnitForForecastTime": 0, "forecastTime": 1530}),
        (2, code(1, 0) | surface(105, 2) | hybrid),
        (2, code(3, 25) | surface(105, 1) | hybrid),
        (2, code(3, 4) | surface(105, 1) | hybrid),
        (2, code(3, 4) | surface(105, 1) | hybrid | {"value": 400_000}),
        (2, code(3, 0, 7) | surface(105, 7)),
        (2, code(3, 6, 78) | general | surface(150, 3) | {"typeOfSecondFixedSurface": 101}),
        (2, code(1, 82, 78) | general | surface(150, 3) | surface(150, 4, which="Second")),
        (2, code(3, 6, 78) | surface(1, 0) | {"typeOfSecondFixedSurface": 101}),
        (2, code(16, 195, 7) | surface(102, 1500)),
        (2, template(1) | code(2, 2) | {"perturbationNumber": 7}),
        (2, template(2) | code(2, 2) | {"derivedForecast": 4}),
        (2, template(8) | code(2, 3) | {"typeOfStatisticalProcessing": 0, "stepRange": "6-30"}),
        (2, template(40) | code(20, 2) | {"constituentType": 0}),
        (2, code(190, 250)),
        (1, old(98, 128, 130) | {"localDefinitionNumber": 1, "perturbationNumber": 3}),
        (1, old(98, 128, 133) | {"indicatorOfTypeOfLevel": 109, "level": 3} | hybrid),
        (1, old(7, 2, 153) | {"timeRangeIndicator": 10, "P1": 1, "P2": 44}),
        (1, old(7, 131, 7)),
        (1, old(233, 253, 1) | {"indicatorOfTypeOfLevel": 105, "level": 0}),
        (2, code(0, 0) | surface(103, 2)),
        (2, code(2, 14) | surface(107, 320)),
        (1, old(98, 128, 131) | {"packingType": "grid_second_order"}),
    ]
    yield from small(cases)
    spectral = message("sh_pl_grib2", {"shortName": "vo", "J": 21, "K": 21, "M": 21})
    yield encode(spectral, np.ones(22 * 23))
    yield eccodes.codes_get_message(
        message("GRIB2", {"gridDefinitionTemplateNumber": 101}, surface(100, 50000))
    )


def variants() -> Iterator[bytes]:
    """Fields that must not be taken for others."""

    def dust(smallest: int, largest: int) -> Keys:
        sizes: Keys = {"scaledValueOfFirstSize": smallest, "scaledValueOfSecondSize": largest}
        factors: Keys = {"scaleFactorOfFirstSize": 7, "scaleFactorOfSecondSize": 7}
        return code(20, 0, 7) | {"aerosolType": 62001, "typeOfSizeInterval": 2} | factors | sizes

    def member(centre: int, kind: int) -> Keys:
        return template(1) | code(2, 2, centre) | {"typeOfEnsembleForecast": kind, "perturbationNumber": 2}

    def period(kind: int) -> Keys:
        return old(7, 2, 11) | {"P1": 12, "P2": 6, "timeRangeIndicator": kind}

    green: Keys = {"typeOfWavelengthInterval": 11, "scaleFactorOfFirstWavelength": 9}
    green |= {"scaledValueOfFirstWavelength": 550}
    yield from small(
        [
            (2, code(1, 82, 7)),
            (2, code(1, 82, 78)),
            (2, code(1, 96, 7)),
            (2, code(6, 193, 98) | {"localTablesVersion": 1}),
            (2, code(6, 193, 85) | {"localTablesVersion": 1}),
            (2, code(6, 193, 59) | {"localTablesVersion": 1}),
            (2, code(0, 0) | {"typeOfGeneratingProcess": 7}),
            (2, code(0, 0) | {"typeOfGeneratingProcess": 20}),
            (2, template(15) | code(0, 0) | {"statisticalProcess": 2}),
            (2, template(2) | code(0, 0) | {"derivedForecast": 3}),
            (2, template(48) | dust(2, 20) | {"typeOfWavelengthInterval": 255}),
            (2, template(48) | dust(20, 36) | green),
            (2, member(34, 2)),
            (2, member(34, 3)),
            (2, member(98, 2)),
            (1, old(98, 128, 131) | {"localDefinitionNumber": 28, "perturbationNumber": 5}),
            (1, old(98, 128, 130) | {"localDefinitionNumber": 1, "marsType": 33}),
            (1, period(6)),
            (1, period(7)),
            (1, period(119)),
            (2, code(2, 2) | surface(103, 80)),
            (2, code(2, 2) | surface(103, 500)),
        ]
    )


def centres() -> Iterator[bytes]:
    """Codes whose meaning depends on the centre."""
    hrrr: Keys = {"tablesVersion": 2, "localTablesVersion": 1}
    yield from small(
        [
            *((2, code(0, 3, centre)) for centre in (84, 85, 7, 78)),
            *((1, old(centre, 1, 14)) for centre in (85, 7)),
            (2, code(1, 201, 85)),
            (1, old(85, 159, 33)),
            (1, old(85, 128, 135)),
            (1, old(85, 128, 135) | {"subCentre": 98}),
            (2, hrrr | code(1, 82, 7) | surface(105, 3)),
            (2, hrrr | code(6, 0, 7) | surface(105, 3)),
            (2, hrrr | code(6, 0, 59)),
            (2, hrrr | code(6, 0, 7) | surface(10, 0)),
            (2, hrrr | code(16, 198, 7) | surface(10, 0)),
            (1, old(7, 129, 211)),
            (1, old(7, 2, 40)),
            (2, code(0, 7, 54)),
        ]
    )


def heights() -> Iterator[bytes]:
    """The wind and the temperature above the ground, and the ground, in both editions."""
    for m in (2, 10, 100, 500, 1000):
        wind, above = code(2, 2, 85) | surface(103, m), {"indicatorOfTypeOfLevel": 105, "level": m}
        yield from small([(2, wind | {"value": m}), (1, old(85, 1, 11) | above | {"value": m})])
    yield from small([(2, code(3, 6, 85) | surface(1, 0) | {"value": 300})])


def meshes() -> Iterator[bytes]:
    """The centres of a global mesh and a wind on it; then the same in another order, and in radians."""
    index = np.arange(300)
    lon, lat = (137.507764 * index + 180) % 360 - 180, np.degrees(np.arcsin((2 * index + 1) / 300 - 1))
    for uuid, order, unit in [("a2" * 16, 1, 1.0), ("a2" * 15 + "a3", -1, np.pi / 180)]:
        grid: Keys = {"gridDefinitionTemplateNumber": 101, "numberOfDataPoints": 300}
        grid |= {"numberOfGridUsed": 26, "numberOfGridInReference": 1, "uuidOfHGrid": uuid}
        for keys, values in [
            (code(191, 2, 78) | surface(1, 0), lon * unit),
            (code(191, 1, 78) | surface(1, 0), lat * unit),
            (code(2, 2, 78) | surface(100, 50000), slope(lon, lat)),
        ]:
            handle = message("GRIB2", grid, keys, {"bitsPerValue": 16})
            yield encode(handle, values[::order], {"packingType": "grid_ccsds"})


if __name__ == "__main__":
    for messages in (grids, thinned, packings, intervals, products, variants, centres, heights, meshes):
        Path(__file__).with_name(f"{messages.__name__}.grib").write_bytes(b"".join(messages()))
