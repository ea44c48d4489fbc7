"""Write parameters.tsv from the definitions of ecCodes.

    pip install eccodes
    python make_parameters.py

Entries keep ecCodes' order, which breaks ties. Those that depend on a key that the reader does not
know are left out.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import eccodes
import eccodeslib

EXPORT = Path(eccodeslib.__file__).parent / "bin" / "codes_export_resource"

# The WMO's tables are centre 0, and the entries of last resort centre 255.
TABLES = [
    (1, 0, "grib1/{}.def"),
    (1, 34, "grib1/localConcepts/rjtd/{}.def"),
    (1, 78, "grib1/localConcepts/edzw/{}.def"),
    (1, 98, "grib1/localConcepts/ecmf/{}.def"),
    (2, 0, "grib2/{}.def"),
    (2, 7, "grib2/localConcepts/kwbc/{}.def"),
    (2, 78, "grib2/localConcepts/edzw/{}.def"),
    (2, 98, "grib2/localConcepts/ecmf/{}.def"),
    (2, 255, "grib2/localConcepts/ecmf/{}.legacy.def"),
    (2, 255, "grib2/{}.legacy.def"),
]
# The WMO's code table 4.2 describes the weather parameters that ecCodes does not name.
CODE_TABLE = "grib2/tables/34/4.2.0.{}.table"
CATEGORIES = [0, 1, 2, 3, 4, 5, 6, 7, 13, 14, 15, 16, 17, 19, 20]
# For those that derived fields need or that HRRR has, after NCEP's abbreviations.
ADDED_NAMES = {
    "0.1.2": "mixr",
    "0.1.71": "hailmxr",
    "0.1.82": "cimixr",
    "0.1.100": "spncr",
    "0.3.33": "alt",
    "0.6.28": "nconcd",
    "0.6.29": "nccice",
    "0.16.5": "refc",
    "0.20.0": "massden",
}
CODE_KEYS = {
    1: ["table2Version", "indicatorOfParameter"],
    2: ["discipline", "parameterCategory", "parameterNumber"],
}
# The letters are those of `Keys::get` in parameter.rs.
CONDITION_KEYS = {
    "indicatorOfTypeOfLevel": "a",
    "level": "b",
    "typeOfFirstFixedSurface": "a",
    "scaledValueOfFirstFixedSurface": "b",
    "scaleFactorOfFirstFixedSurface": "c",
    "typeOfSecondFixedSurface": "d",
    "scaledValueOfSecondFixedSurface": "e",
    "scaleFactorOfSecondFixedSurface": "f",
    "typeOfStatisticalProcessing": "s",
    "typeOfGeneratingProcess": "g",
    "constituentType": "k",
    "aerosolType": "k",
    "is_chemical": "m",
    "is_aerosol": "n",
    "localTablesVersion": "v",
}


def definition(path: str) -> str:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run([EXPORT, "-d", path, file.name], check=True, capture_output=True)
        return re.sub(r"^\s*#.*", "", Path(file.name).read_text(), flags=re.MULTILINE)


def concept(path: str) -> list[tuple[str, dict[str, str]]]:
    text = definition(path)
    entries = re.findall(r"^\s*'(.*)'\s*=\s*\{([^}]*)\}", text, flags=re.MULTILINE)
    return [(value, dict(re.findall(r"(\w+)\s*=\s*([^;\s]+)\s*;", body))) for value, body in entries]


@cache
def ecmwf_edition1_names() -> dict[tuple[str, str], str]:
    entries = concept("grib1/localConcepts/ecmf/shortName.def")
    return {(keys["table2Version"], keys["indicatorOfParameter"]): name for name, keys in entries}


def rows(edition: int, pattern: str) -> Iterator[str]:
    concepts = (concept(pattern.format(key)) for key in ("shortName", "units", "name"))
    for (short_name, keys), (units, _), (name, _) in zip(*concepts, strict=True):
        code = [keys.pop(key) for key in CODE_KEYS[edition]]
        # The reader finds these under GRIB1's tables: the WMO's version 2, and ECMWF's own.
        if edition == 1:
            repeated = code[0] in ("1", "3")
        else:
            repeated = code[0] == "192" and ecmwf_edition1_names().get((code[1], code[2])) == short_name
        known = all(key in CONDITION_KEYS and "[" not in value for key, value in keys.items())
        if short_name != "~" and known and not repeated:
            conditions = " ".join(CONDITION_KEYS[k] + v.replace("missing()", "-") for k, v in keys.items())
            yield "\t".join([".".join(code), conditions, short_name, units, name])


def unnamed_rows(named: set[str]) -> Iterator[str]:
    for category in CATEGORIES:
        table = definition(CODE_TABLE.format(category))
        for number, name, units in re.findall(
            r"^(\d+) \d+ (.+?) +\(([^()]+)\) *$", table, flags=re.MULTILINE
        ):
            code = f"0.{category}.{number}"
            if code not in named:
                units = "" if units.startswith(("Code table", "Numeric", "Proportion", "-")) else units
                yield "\t".join([code, "", ADDED_NAMES.get(code, f"param{code}"), units, name])


def main() -> None:
    lines = [
        f"# Written by make_parameters.py from the definitions of ecCodes {eccodes.codes_get_api_version()}",
        "# (C) Copyright 2005- ECMWF, Apache License 2.0.",
        "# Under each [edition centre]: code, conditions, short name, units, name.",
    ]
    named: set[str] = set()
    for edition, centre, pattern in TABLES:
        own = list(rows(edition, pattern))
        lines += [f"[{edition} {centre}]", *own]
        if edition == 2 and centre in (0, 98, 255):
            named |= {row.split("\t")[0] for row in own if not row.split("\t")[1]}
    lines += unnamed_rows(named)
    Path(__file__).with_name("parameters.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
