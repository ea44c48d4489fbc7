//! Winds that are known, and were folded.

use skybrick_field::{
    Plane, Sweep, Wrap,
    radar::{folds, unfold},
};

use super::{Gate, Scan, sweep};

/// It grows and veers with the range, as it does with height.
fn wind(gate: Gate) -> f64 {
    let (sin, cos) = (0.6 + gate.km / 150.0).sin_cos();
    (20.0 + gate.km / 5.0) * gate.radial([sin, cos])
}

/// How many gates of `truth` are not restored once they have been folded. Its marks must be.
fn errors(truth: &Scan, nyquist: f32) -> usize {
    let period = f64::from(2.0 * nyquist);
    let fold = |&value: &f32| {
        if value.is_nan() { value } else { (value + nyquist).rem_euclid(2.0 * nyquist) - nyquist }
    };
    let folded = Scan {
        sweep: Sweep { wrap: Some(Wrap { centre: 0.0, period }), ..truth.sweep.clone() },
        values: truth.values.iter().map(fold).collect(),
    };
    let mut unfolded = Plane::from(folded.values.clone());
    unfold(&mut unfolded, &folds(folded.ppi()), period);
    let pairs = || truth.values.iter().zip(&unfolded.values);
    assert!(pairs().all(|(a, b)| !(a.is_nan() || b.is_nan()) || a.to_bits() == b.to_bits()));
    pairs().filter(|(a, b)| (*a - *b).abs() > 1e-3).count()
}

#[test]
fn a_wind_with_gaps_is_restored_at_every_gate() {
    for (rays, nyquist) in [(360, 8.0), (720, 12.5), (360, 26.0), (720, 60.0)] {
        let mut random = fastrand::Rng::with_seed(1);
        let truth = Scan::new(&sweep(0.5, rays, 600), |gate| match (gate.azimuth_deg, gate.km) {
            (100.0..140.0 | 200.0..203.0 | 355.0.., _) => f32::NAN,
            (_, 70.0..85.0) => Plane::RANGE_FOLDED,
            _ if random.f32() < 0.3 || gate.km_from([30.0, 30.0]) < 15.0 => Plane::NO_ECHO,
            _ => wind(gate) as f32 + 2.0 * random.f32() - 1.0,
        });
        assert_eq!(errors(&truth, nyquist), 0, "{rays} rays, {nyquist} m/s");
    }
}

#[test]
fn a_lone_cell_that_is_folded_all_over_follows_the_wind() {
    let has_echo = |gate: Gate| gate.km < 60.0 || gate.km_from([110.0, 20.0]) < 8.0;
    let truth =
        Scan::new(
            &sweep(0.5, 360, 600),
            |gate| if has_echo(gate) { wind(gate) as f32 } else { Plane::NO_ECHO },
        );
    assert_eq!(errors(&truth, 25.0), 0);
}

#[test]
fn most_gates_may_be_folded_one_way() {
    let half = |gate: Gate| if gate.azimuth_deg < 190.0 { gate.radial([40.0, 0.0]) as f32 } else { f32::NAN };
    assert_eq!(errors(&Scan::new(&sweep(0.5, 360, 200), half), 12.0), 0);
}

#[test]
fn the_ends_of_a_sector_are_no_neighbours() {
    let mut sector = sweep(0.5, 360, 200);
    sector.azimuths.retain(|azimuth| !(4000..32_000).contains(azimuth));
    // Its ends are a period apart.
    assert_eq!(errors(&Scan::new(&sector, |gate| gate.radial([19.0, 0.0]) as f32), 12.0), 0);
}

#[test]
fn a_mesocyclone_keeps_its_strength() {
    let storm = |gate: Gate| (wind(gate) + gate.radial(gate.in_vortex([30.0, 40.0], 2.0, 45.0))) as f32;
    assert_eq!(errors(&Scan::new(&sweep(0.5, 720, 400), storm), 26.0), 0);
}

#[test]
fn noise_beside_the_weather_does_not_fold_it() {
    let mut random = fastrand::Rng::with_seed(2);
    // The noise has more patches than are joined.
    let mixed = Scan::new(
        &Sweep { wrap: Some(Wrap { centre: 0.0, period: 40.0 }), ..sweep(0.5, 720, 2000) },
        |gate| {
            if gate.km < 100.0 { gate.radial([12.0, 5.0]) as f32 } else { 40.0 * random.f32() - 20.0 }
        },
    );
    let folds = folds(mixed.ppi());
    assert!(mixed.gates().iter().all(|(at, gate)| gate.km >= 100.0 || folds[*at] == 0));
}

#[test]
fn sweeps_of_next_to_nothing_stay_as_they_are() {
    for (rays, gates, value) in [(360, 50, Plane::NO_ECHO), (1, 1, 3.0), (2, 1, -3.0), (1, 40, 9.0)] {
        assert_eq!(errors(&Scan::new(&sweep(0.5, rays, gates), |_| value), 10.0), 0);
    }
}

#[test]
fn packed_velocities_stay_on_their_steps() {
    let mut velocity = Plane { values: vec![-20.5, 1.0, 22.0], step: Some(0.5) };
    unfold(&mut velocity, &[1, 0, -2], 45.2);
    assert_eq!(velocity.values, [24.5, 1.0, -68.5]);
}
