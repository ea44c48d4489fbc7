"""`skybrick.convert` on a cluster of two worker processes."""

import logging
import os
import sys
import tempfile
import unittest
from unittest import mock

import dask.array
import distributed
import numpy as np
import skybrick
import xarray as xr
from weather import HOUR, START, Case, forecast, info, probe

WORKER_BYTES = 700e6


class Gauge(distributed.WorkerPlugin):
    """The most results that a worker has held."""

    most_bytes = 0

    def setup(self, worker):
        self.worker = worker

    def transition(self, *args, **kwargs):
        self.most_bytes = max(self.most_bytes, self.worker.state.nbytes)


class Cluster(Case):
    @classmethod
    def setUpClass(cls):
        cluster = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            dashboard_address=None,
            silence_logs=logging.CRITICAL,
        )
        cls.client = cls.enterClassContext(distributed.Client(cls.enterClassContext(cluster)))

    def test_a_file_takes_a_task_a_step_and_keeps_its_values(self):
        self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.transition_log.clear())
        forecast(6).to_netcdf(self.scratch / "in.nc")
        with xr.open_dataset(self.scratch / "in.nc", chunks={"level": 2}) as data:
            with mock.patch("skybrick.command.convert", side_effect=AssertionError("not on a worker")):
                skybrick.convert(data, self.folder)
            self.assert_holds(data.t)
        ran = self.client.run_on_scheduler(
            lambda dask_scheduler: {
                step.key for step in dask_scheduler.transition_log if step.finish == "memory"
            }
        )
        self.assertEqual(len([key for key in ran if "skybrick" in key[0]]), 6)

    def test_more_than_the_workers_memory(self):
        steps, levels, rows, columns = 72, 10, 361, 720
        data = xr.Dataset(
            coords={
                "time": START + HOUR * np.arange(steps),
                "level": ("level", np.linspace(1000, 100, levels), {"units": "hPa"}),
                "lat": ("lat", np.linspace(-90, 90, rows), {"units": "degrees_north"}),
                "lon": ("lon", np.arange(columns) / 2, {"units": "degrees_east"}),
            }
        )
        hours = xr.DataArray(dask.array.arange(steps, chunks=1, dtype=float), dims="time")
        data["a"] = (hours + data.level / 100 + (data.lat + 0 * data.lon)).drop_attrs(deep=False)
        self.assertGreater(data.nbytes, 2 * WORKER_BYTES)
        self.client.register_plugin(Gauge(), name="gauge")
        processes = self.client.run(os.getpid)
        skybrick.convert(data, self.folder)
        # Dask restarts a worker that passes its limit.
        self.assertEqual(self.client.run(os.getpid), processes)
        held = self.client.run(lambda dask_worker: dask_worker.plugins["gauge"].most_bytes)
        # A step lives only inside its task.
        self.assertLess(max(held.values()), data.nbytes / steps)
        index = xr.DataArray(np.arange(steps))
        found = probe(self.folder, "a", {"lon": 7, "lat": 20, "pressure_hpa": 500, "time_index": index})
        np.testing.assert_allclose(found, index + 25, atol=180 / 8000)

    def test_a_workers_error_comes_back(self):
        skybrick.convert(forecast().chunk(), self.folder)
        warmer = forecast()
        warmer.t.values += 1
        with self.assertRaisesRegex(skybrick.Error, "--replace"):
            skybrick.convert(warmer.isel(time=[1]).chunk(), self.folder)
        skybrick.convert(warmer.chunk(), self.folder, replace=True)
        self.assert_holds(warmer.t)

    @unittest.skipUnless(sys.platform == "linux", "it needs /proc")
    def test_workers_that_have_another_disk_say_so_and_still_serve_show(self):
        # This path leads each process to its own working folder.
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.scratch)
        with self.assertRaisesRegex(skybrick.Error, "a worker on .* cannot see /proc/self/cwd/bricks"):
            skybrick.convert(forecast(1).chunk(), "/proc/self/cwd/bricks")
        self.assertEqual(os.listdir(self.scratch), [])
        with mock.patch.object(tempfile, "tempdir", str(self.scratch)):
            with mock.patch("skybrick.jobs.run_tasks", side_effect=AssertionError("on a worker")):
                self.addCleanup(skybrick.show(forecast().chunk()).close)
            self.assertEqual(len(info(*self.scratch.glob("*/dataset"))["times"]), 3)
