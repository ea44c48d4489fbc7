//! The sample of a polar volume and the radar blends, against values worked out by hand.

use skybrick_field::{
    Axis, Blend, Column, Columns, Earth, Grid, Levels, Missing, Projection, Sweep, Sweeps, Wrap, beam, sample,
};

pub struct Points<F>(pub F);

impl<F: Fn(Column, usize) -> Result<f64, Missing>> Columns for Points<F> {
    fn value(&self, column: Column, level: usize) -> f64 {
        self.point(column, level).unwrap_or(f64::NAN)
    }

    fn coordinate(&self, _: Column, _: usize) -> f64 {
        f64::NAN
    }

    fn point(&self, column: Column, level: usize) -> Result<f64, Missing> {
        self.0(column, level)
    }
}

/// Rays at 0.5°, 1.5°, …, and gates at 1, 2, … 100 km.
fn sweep(elevation_deg: f64) -> Sweep {
    Sweep {
        elevation_deg,
        beam_width_deg: 1.0,
        first_gate_m: 1000.0,
        gate_spacing_m: 1000.0,
        gates: 100,
        ray_spacing_deg: 1.0,
        azimuths: (0..360).map(|ray| 50 + 100 * ray).collect(),
        wrap: None,
        time: None,
    }
}

/// At an azimuth, an elevation and a range in km.
fn at(
    sweeps: &[Sweep],
    blend: Blend,
    points: impl Fn(Column, usize) -> Result<f64, Missing>,
    [azimuth, elevation, km]: [f64; 3],
) -> Result<f64, Missing> {
    let volume = Sweeps { altitude_m: 300.0, sweeps: sweeps.into() };
    let (grid, [distance, height]) =
        (volume.grid([179.9, -40.0]), beam::distance_and_height(km * 1e3, elevation));
    let (sin, cos) = azimuth.to_radians().sin_cos();
    let lon_lat = grid.projection.inverse(grid.earth, [distance * sin, distance * cos]);
    let value = sample(&grid, &Levels::Sweeps(volume), blend, &Points(points), lon_lat, 300.0 + height);
    value.map(|value| (value * 1e5).round() / 1e5)
}

#[test]
fn the_beam_follows_doviak_and_zrnic() {
    let radius: f64 = 6_371_000.0 * 4.0 / 3.0;
    for (range, elevation) in [(230e3_f64, 0.5_f64), (15e3, 60.0), (80e3, -0.4)] {
        let (sin, cos) = elevation.to_radians().sin_cos();
        let height = (range * range + radius * radius + 2.0 * range * radius * sin).sqrt() - radius;
        let distance = radius * (range * cos / (radius + height)).asin();
        let ([s, h], [r, e]) =
            (beam::distance_and_height(range, elevation), beam::range_and_elevation(distance, height));
        assert!([s - distance, h - height, r - range, e - elevation].iter().all(|error| error.abs() < 1e-6));
    }
}

#[test]
fn each_sweep_is_sampled_on_its_own_rays_and_gates() {
    let fine = Sweep {
        first_gate_m: 125.0,
        gate_spacing_m: 250.0,
        gates: 400,
        ray_spacing_deg: 0.5,
        azimuths: (0..720).map(|ray| 10 + 50 * ray).collect(),
        ..sweep(0.5)
    };
    let sweeps = [fine, sweep(2.5)];
    let linear = |[gate, ray]: Column, level: usize| {
        let sweep = &sweeps[level];
        let km = (sweep.first_gate_m + gate as f64 * sweep.gate_spacing_m) / 1e3;
        Ok(0.1 * sweep.azimuth_deg(ray) + 3.0 * sweep.elevation_deg + 0.2 * km)
    };
    assert_eq!(at(&sweeps, Blend::Echo, linear, [123.4, 1.0, 56.7]), Ok(26.68));
    let by_ray = |[_, ray]: Column, _| Ok(if ray == 0 { 10.0 } else { 30.0 });
    for (azimuth, expected) in [(359.75, 25.0), (0.0, 20.0), (0.25, 15.0)] {
        assert_eq!(at(&sweeps, Blend::Echo, by_ray, [azimuth, 2.5, 50.0]), Ok(expected), "across north");
    }
}

#[test]
fn data_ends_half_a_beam_gate_or_ray_out() {
    let kept = |azimuth: &u16| !(9000..18_000).contains(azimuth) && *azimuth != 20_050;
    let sweeps = [1.0, 3.0].map(|elevation| Sweep {
        azimuths: sweep(0.0).azimuths.into_iter().filter(kept).collect(),
        ..sweep(elevation)
    });
    for (place, expected) in [
        ([10.0, 0.51, 50.0], Ok(40.0)),
        ([10.0, 0.49, 50.0], Err(Missing::BelowBottom)),
        ([10.0, 3.49, 50.0], Ok(40.0)),
        ([10.0, 3.51, 50.0], Err(Missing::ConeOfSilence)),
        ([10.0, 2.0, 0.51], Ok(40.0)),
        ([10.0, 2.0, 0.49], Err(Missing::NoData)),
        ([10.0, 2.0, 100.49], Ok(40.0)),
        ([10.0, 2.0, 100.51], Err(Missing::NoData)),
        ([10.0, 2.0, 120.0], Err(Missing::OutsideDomain)),
        ([89.99, 2.0, 50.0], Ok(40.0)),
        ([90.01, 2.0, 50.0], Err(Missing::NoData)),
        ([179.99, 2.0, 50.0], Err(Missing::NoData)),
        ([200.5, 2.0, 50.0], Ok(40.0)),
    ] {
        assert_eq!(at(&sweeps, Blend::Echo, |_, _| Ok(40.0), place), expected, "{place:?}");
    }
}

#[test]
fn no_echo_no_data_and_folding_stay_distinct() {
    use {Blend::*, Missing::*};
    // The first is on the gate at 50 km, the second on the next.
    for (blend, pair, km, expected) in [
        (Echo, [Ok(40.0), Err(NoEcho)], 50.75, Ok(10.0)),
        (Echo, [Ok(-12.0), Err(NoEcho)], 50.75, Ok(-12.0)),
        (Echo, [Ok(40.0), Err(NoEcho)], 51.0, Err(NoEcho)),
        (Echo, [Ok(40.0), Err(NoData)], 50.4, Ok(40.0)),
        (Echo, [Ok(40.0), Err(NoData)], 50.6, Err(NoData)),
        (Echo, [Err(NoEcho), Err(NoData)], 50.4, Err(NoEcho)),
        (Echo, [Ok(40.0), Err(RangeFolded)], 50.6, Err(RangeFolded)),
        (Moment, [Ok(3.0), Err(NoEcho)], 50.4, Ok(3.0)),
        (Moment, [Ok(3.0), Err(NoEcho)], 50.6, Err(NoEcho)),
        (Nearest, [Ok(2.0), Ok(8.0)], 50.4, Ok(2.0)),
        (Nearest, [Ok(2.0), Ok(8.0)], 50.6, Ok(8.0)),
    ] {
        let points = |[gate, _]: Column, _| pair[usize::from(gate > 49)];
        assert_eq!(at(&[sweep(1.0)], blend, points, [45.3, 1.0, km]), expected, "{blend:?} {pair:?} {km}");
    }
}

#[test]
fn folds_make_no_false_zero() {
    let wrapping =
        |elevation, centre, period| Sweep { wrap: Some(Wrap { centre, period }), ..sweep(elevation) };
    let along = |centre, period, pair: [f64; 2], km| {
        at(
            &[wrapping(1.0, centre, period)],
            Blend::Circular,
            |[gate, _], _| Ok(pair[usize::from(gate > 49)]),
            [45.0, 1.0, km],
        )
    };
    assert_eq!(
        [50.0, 50.25, 50.75].map(|km| along(0.0, 50.0, [24.0, -22.0], km)),
        [Ok(24.0), Ok(25.0), Ok(-23.0)]
    );
    assert_eq!(along(0.0, 50.0, [5.0, -3.0], 50.5), Ok(1.0));
    assert_eq!(along(180.0, 360.0, [350.0, 30.0], 50.5), Ok(10.0));
    // 24 m/s on the lower sweep, and 32 folded at 30 on the upper.
    let sweeps = [wrapping(1.0, 0.0, 50.0), wrapping(2.0, 0.0, 60.0)];
    assert_eq!(
        at(&sweeps, Blend::Circular, |_, level| Ok([24.0, -28.0][level]), [45.0, 1.1, 50.0]),
        Ok(24.8)
    );
}

#[test]
fn a_grid_of_reflectivity_blends_its_eight_corners() {
    let axis = Axis::Regular { start: 0.0, step: 1.0, count: 2 };
    let grid = Grid::new(Projection::LonLat, Earth::sphere(6e6), axis.clone(), axis);
    let points = Points(|column: Column, level: usize| match (column, level) {
        ([0, 0], 0) => Ok(56.0),
        ([1, 1], 1) => Err(Missing::NoData),
        _ => Err(Missing::NoEcho),
    });
    let levels = Levels::Height { m: vec![1000.0, 2000.0] };
    let at = |lon_lat, m| sample(&grid, &levels, Blend::Echo, &points, lon_lat, m);
    assert_eq!(at([0.5, 0.5], 1500.0), Ok(8.0));
    assert_eq!(at([1.0, 0.5], 1200.0), Err(Missing::NoEcho));
    assert_eq!(at([0.9, 0.9], 1900.0), Err(Missing::NoData));
    assert_eq!(at([0.5, 0.5], 2100.0), Err(Missing::AboveTop));
}
