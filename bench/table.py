"""Lays out the benchmark's rows, and sums up each measure that has a target.

As a program, it does so for the JSON rows on its standard input.
"""

import json
import math
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict


class Row(TypedDict):
    measure: str
    case: str
    value: float | None


@dataclass
class Target:
    measure: str
    limit: float
    is_floor: bool = False

    @property
    def is_mean(self) -> bool:
        """Frame rates and rays are judged by their mean, and all else by its worst case."""
        return self.measure.startswith(("vs_", "moving_vs_", "rays_"))

    def sum_up(self, rows: list[Row]) -> tuple[float, Row] | None:
        """The figure to judge, and the worst case. A case that gave no number spoils the figure."""
        own = [row for row in rows if row["measure"] == self.measure]
        if not own:
            return None
        if failed := [row for row in own if row["value"] is None]:
            return math.nan, failed[0]
        values = [row["value"] or 0.0 for row in own]
        worst = min(values) if self.is_floor else max(values)
        return statistics.geometric_mean(values) if self.is_mean else worst, own[values.index(worst)]

    def is_met(self, figure: float, worst: Row) -> bool:
        """No single case may be slower than its baseline."""
        return (
            (figure >= self.limit and (worst["value"] or 0) >= 1) if self.is_floor else figure <= self.limit
        )


TARGETS = [
    Target("moving_vs_classic_pressure", 8, is_floor=True),
    Target("moving_vs_classic_storm", 8, is_floor=True),
    Target("moving_vs_vtkjs", 5, is_floor=True),
    Target("moving_vs_threejs", 8, is_floor=True),
    Target("moving_vs_peers_at_equal_error", 2, is_floor=True),
    Target("moving_error_mean", 1.5),
    Target("moving_error_p99", 8),
    Target("rays_per_pixel", 0.3),
    Target("vs_classic_pressure", 3, is_floor=True),
    Target("vs_classic_hybrid", 12, is_floor=True),
    Target("vs_classic_aux", 18, is_floor=True),
    Target("vs_classic_storm", 3, is_floor=True),
    Target("vs_classic_slices", 3, is_floor=True),
    Target("slices_vs_raycast", 1, is_floor=True),
    Target("picture_error_ratio", 1),
    Target("reads_per_sample", 3),
    Target("first_picture_kb", 1200),
    Target("longest_task_ms", 50),
    Target("isovalue_change_frames", 1),
    Target("time_step_frames", 1),
    Target("new_time_frames", 3),
    Target("loop_first_pass_s", 25),
    Target("two_volumes_frames", 2.5),
    Target("lit_volume_frames", 1.5),
    Target("globe_frames", 1.5),
    Target("full_hd_moving_ms", 4),
    Target("full_hd_ms", 8),
    Target("loop_gpu_mb", 512),
    Target("convert_vs_xarray", 4, is_floor=True),
    Target("trace_vs_scipy", 10, is_floor=True),
    Target("dealias_vs_pyart", 10, is_floor=True),
    Target("radar_field_ms", 100),
    Target("radar_change_ms", 100),
    Target("convert_peak_mb", 600),
    Target("bricks_over_source", 0.75),
    Target("gfs_step_files", 300),
    Target("small_step_files", 20),
    Target("many_jobs_over_one_job", 1.2),
    Target("add_cpu_ratio", 1.5),
    Target("idle_site_cpu_ratio", 1.5),
    Target("site_update_cpu_ratio", 1.5),
    Target("refusal_cpu_ratio", 1.5),
    # A job that runs beside another shares the cores and the disk with it.
    Target("refusal_slows_others", 2),
    Target("step_peak_mb", 1000),
    Target("mean_slice_data_mb", 5),
    Target("gfs_view_requests", 60),
    # Format 1 fetched only the objects that the view needs, which were 6.0 MB.
    Target("gfs_view_data_mb", 7.2),
]


def number(value: float | None) -> str:
    if value is None:
        return "nan"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    return f"{row['measure']:36} {row['case']:48} {number(row['value']):>8}"


def summary_rows(rows: list[Row]) -> Iterator[Row]:
    for target in TARGETS:
        if summed := target.sum_up(rows):
            yield Row(measure=target.measure, case="all", value=None if math.isnan(summed[0]) else summed[0])


def summary_lines(rows: list[Row], targets: list[Target] = TARGETS) -> Iterator[str]:
    yield f"{'measure':24} {'target':>8} {'value':>8}  {'':6}  worst case"
    for target in targets:
        wanted = f"{'>=' if target.is_floor else '<='} {target.limit}"
        result = f"{'':8}  not measured"
        if summed := target.sum_up(rows):
            figure, worst = summed
            verdict = "met" if target.is_met(figure, worst) else "MISSED"
            beside = f" ({number(worst['value'])})" if target.is_mean else ""
            result = f"{number(figure):>8}  {verdict:6}  {worst['case']}{beside}"
        yield f"{target.measure:24} {wanted:>8} {result}"


def main() -> None:
    rows = []
    for row in map(json.loads, sys.stdin):
        print(line(row), flush=True)
        rows.append(row)
    print("", *summary_lines(rows, [target for target in TARGETS if target.sum_up(rows)]), sep="\n")


if __name__ == "__main__":
    main()
