"""`skybrick.convert`, without Dask and on its threads."""

import os
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import skybrick
import xarray as xr
from skybrick import jobs
from weather import HOUR, START, Case, counted, forecast, hybrid_forecast, info, probe

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "crates/ingest/tests/netcdf/fixtures"
REAL = ROOT / "../shared/data"


class Convert(Case):
    def job_sizes(self, data, dim="time"):
        """Converts, and tells how much of `dim` each job has had."""
        with mock.patch.object(jobs, "run_job", wraps=jobs.run_job) as run_job:
            skybrick.convert(data, self.folder)
        return [call.args[0].sizes.get(dim) for call in run_job.call_args_list]

    def test_a_path_takes_the_commands_options(self):
        data = forecast()
        data.to_netcdf(self.scratch / "in.nc")
        options = {"variables": ["t"], "bbox": (-5, 45, 5, 55), "replace": True, "thin": None}
        self.assertEqual(skybrick.convert(self.scratch / "in.nc", self.folder, **options), self.folder)
        self.assertEqual([variable["name"] for variable in info(self.folder)["variables"]], ["t"])
        self.assert_holds(data.t.sel(lon=slice(-5, 5), lat=slice(55, 45)))
        self.assertTrue(probe(self.folder, "t", {"lon": 15, "lat": 50, "pressure_hpa": 500}).isnull())

    def test_without_dask_steps_share_a_job_while_they_fit(self):
        data = forecast(5)
        with mock.patch.object(jobs, "BATCH_BYTES", data.nbytes // 2):
            self.assertCountEqual(self.job_sizes(data), [2, 2, 1])
        self.assert_holds(data.t)

    def test_with_dask_each_step_is_a_job_whatever_the_chunks(self):
        data = forecast(5).transpose("lon", "time", "lat", "level")
        self.assertEqual(self.job_sizes(data.chunk(time=2, level=1, lon=20)), [1] * 5)
        self.assert_holds(data.t)

    def test_a_single_time_need_be_no_dimension(self):
        data = forecast().isel(time=1)
        self.assertEqual(self.job_sizes(data.chunk()), [None])
        self.assertEqual(info(self.folder)["times"], ["2024-05-01T06:00:00Z"])

    def test_members_and_lead_times(self):
        data = forecast().rename(time="step").assign_coords(step=6 * HOUR * np.arange(3))
        data = data.expand_dims(time=[START], number=[0, 1]).copy(deep=True)
        data.t.loc[{"number": 1}] += 3
        self.assertEqual(self.job_sizes(data.chunk(), "step"), [1] * 3)
        self.assert_holds(
            data.t, time_index=counted(data.step) + counted(data.time), member_index=data.number
        )
        self.assertEqual(info(self.folder)["runs"], ["2024-05-01T00:00:00Z"])

    def test_hybrid_levels_whose_terms_xarray_has_decoded(self):
        data = hybrid_forecast()
        skybrick.convert(xr.decode_cf(data, decode_coords="all").chunk(), self.folder)
        inner = data.isel(level=[1, 2])
        self.assert_holds(inner.t, pressure_hpa=(inner["first"] + inner.second * inner.third) / 100)

    def test_variables_with_times_of_their_own(self):
        data = forecast()
        data["other"] = data.t.isel(time=[0, 1]).rename(time="time1").drop_attrs(deep=False) * 2
        self.assertEqual(self.job_sizes(data.chunk()), [1, 1, 1, None, None])
        self.assert_holds(data.t)
        self.assert_holds(data.other.rename(time1="time"))

    def test_a_calendar_of_360_days(self):
        days = xr.date_range("2000-02-29", periods=3, calendar="360_day", use_cftime=True)
        self.assertEqual(self.job_sizes(forecast().assign_coords(time=days).chunk()), [1] * 3)
        self.assertEqual([time[5:10] for time in info(self.folder)["times"]], ["02-29", "02-30", "03-01"])

    def test_an_old_packing_neither_wraps_nor_masks_the_values(self):
        data = forecast()
        data.t.attrs["valid_range"] = np.array([-100, 100], "int16")
        data.t.encoding = {"dtype": "int8", "scale_factor": 0.01, "add_offset": 250.0}
        skybrick.convert(data, self.folder)
        self.assert_holds(data.t)

    def test_what_netcdf_cannot_hold_is_left_out_and_the_dataset_untouched(self):
        data = forecast().assign_coords(metpy_crs=object()).assign_attrs(a=None, b={"c": 1}, d=[[1], []])
        data.t.attrs["is_final"] = True
        data.t.encoding["zlib"] = data.lat.encoding["zlib"] = True
        skybrick.convert(data, self.folder)
        self.assert_holds(data.t)
        self.assertEqual((len(data.attrs), data.t.is_final), (3, True))
        self.assertEqual([data.t.encoding, data.lat.encoding], [{"zlib": True}] * 2)

    def test_half_precision(self):
        data = forecast().astype("float16")
        skybrick.convert(data, self.folder)
        self.assert_holds(data.t.astype(float))

    def test_what_is_skipped_is_told_once(self):
        data = forecast()
        data["spectrum"] = data.t.drop_attrs(deep=False).expand_dims(band=2)
        data.t.values += 1000
        with self.assertLogs("skybrick", "WARNING") as logs:
            skybrick.convert(data.chunk(), self.folder)
        subjects = sorted(record.message.partition(":")[0] for record in logs.records)
        self.assertEqual(subjects, ["Skipped all that depends on t", "Skipped spectrum"])

    def test_errors_name_their_cause_and_leave_no_folder(self):
        cases = [
            (self.scratch / "absent.nc", {}, "absent.nc: No such file"),
            (FIXTURES / "classic.nc", {"colour": "red"}, "^unexpected argument '--colour' found$"),
            (forecast().chunk(), {"variables": ["wind"]}, '"wind"'),
            (xr.Dataset({"a": ("x", [1, 2])}), {}, "^the Dataset: .* no variable"),
            (forecast(0), {}, "holds no values"),
            (forecast(), {"times": "2024-05-01T00"}, r"\.sel\(\)"),
        ]
        for data, options, cause in cases:
            with self.subTest(cause), self.assertRaisesRegex(skybrick.Error, cause):
                skybrick.convert(data, self.folder, **options)
        self.assertEqual(os.listdir(self.scratch), [])
        with self.assertRaisesRegex(TypeError, r"DataArray; call its \.to_dataset"):
            skybrick.convert(forecast().t, self.folder)

    def test_a_folder_of_other_things_is_refused_and_kept(self):
        (self.folder / "objects").mkdir(parents=True)
        with self.assertRaisesRegex(skybrick.Error, str(self.folder)):
            skybrick.convert(forecast().chunk(), self.folder)
        self.assertEqual(os.listdir(self.folder), ["objects"])

    def test_files_are_understood_as_the_command_understands_them(self):
        for name in ["grid_lambert", "grid_rotated", "hybrid_cesm", "ai_gencast", "cells_mpas"]:
            with self.subTest(name), xr.open_dataset(FIXTURES / f"{name}.nc", chunks={}) as data:
                direct = skybrick.convert(FIXTURES / f"{name}.nc", self.scratch / f"{name}-direct")
                self.assertEqual(info(skybrick.convert(data, self.scratch / name)), info(direct))

    @unittest.skipUnless(REAL.is_dir(), "../shared is absent")
    def test_real_files_have_their_independently_computed_values(self):
        table = pd.read_csv(REAL / "expected.csv").query("file.str.endswith('.nc') and value.notna()")
        self.assertGreater(table.file.nunique(), 10)
        for file, rows in table.groupby("file"):
            with self.subTest(file), xr.open_dataset(REAL / file, chunks={}, decode_coords="all") as data:
                folder = skybrick.convert(data, self.scratch / file)
                for (variable, unit), part in rows.groupby(["variable", "vertical_unit"]):
                    part = part.to_xarray()
                    places = {name: part[name] for name in ("lon", "lat", "time_index", "member_index")}
                    places["pressure_hpa" if unit == "hPa" else "height_m"] = part.vertical
                    errors = abs(probe(folder, variable, places) - part.value)
                    np.testing.assert_array_less(errors, (part.field_max - part.field_min) / 1000)
