//! The core of a Rankine vortex turns as a solid body, so its azimuthal shear is V / R.

use skybrick_field::{Plane, Sweep, radar::azimuthal_shear};

use super::{Gate, Scan, sweep};

/// Each gate with its shear.
fn shear(velocity: &Scan, reflectivity: Option<&Scan>) -> Vec<(Gate, f32)> {
    let values = azimuthal_shear(velocity.ppi(), reflectivity.map(Scan::ppi)).values;
    velocity.gates().into_iter().map(|(at, gate)| (gate, values[at])).collect()
}

#[test]
fn a_vortex_has_its_speed_over_its_radius_and_the_sign_of_its_turn() {
    // One lies across north, where the rays begin.
    for (rays, centre, speed) in
        [(720, [0.0, 60.0], 40.0), (360, [-30.0, -25.0], 24.0), (720, [15.0, 0.0], -32.0)]
    {
        let mut random = fastrand::Rng::with_seed(3);
        let velocity = Scan::new(&sweep(0.5, rays, 400), |gate| {
            // Air that only spreads along the beam has no shear across it.
            let measured = (gate.radial(gate.in_vortex(centre, 4.0, speed)) + gate.km) as f32;
            if random.f32() < 0.002 { measured + 50.0 } else { measured }
        });
        let core =
            Vec::from_iter(shear(&velocity, None).into_iter().filter(|(gate, _)| gate.km_from(centre) < 1.5));
        assert!(core.len() > 20);
        for (gate, found) in core {
            let expected = speed / 4000.0 * centre[0].hypot(centre[1]) / gate.km;
            assert!((f64::from(found) / expected - 1.0).abs() < 0.04, "{found} at {gate:?}");
        }
    }
}

#[test]
fn an_even_wind_has_no_spikes_at_edges_or_near_the_radar() {
    let mut random = fastrand::Rng::with_seed(4);
    let velocity = Scan::new(&sweep(0.5, 720, 400), |gate| match (gate.azimuth_deg, gate.km) {
        (80.0..95.0, _) => f32::NAN,
        (_, 40.0..45.0) => Plane::RANGE_FOLDED,
        _ if random.f32() < 0.05 || gate.km_from([-40.0, 50.0]) < 10.0 => Plane::NO_ECHO,
        _ => gate.radial([25.0, 15.0]) as f32 + 3.0 * random.f32() - 1.5,
    });
    let all = shear(&velocity, None);
    assert!(all.iter().filter(|(_, found)| found.is_finite()).count() > all.len() / 2);
    for (gate, found) in all {
        assert!(found.is_nan() || found.abs() < 0.005, "{found} at {gate:?}");
        if (40.0..45.0).contains(&gate.km) && gate.azimuth_deg < 80.0 {
            assert_eq!(found.to_bits(), Plane::RANGE_FOLDED.to_bits());
        }
    }
}

#[test]
fn there_is_shear_only_in_precipitation() {
    let velocity = Scan::new(&sweep(0.5, 720, 400), |gate| gate.radial([10.0, 0.0]) as f32);
    // The other half of a split cut.
    let coarse = Sweep { first_gate_m: 500.0, gate_spacing_m: 1000.0, ..sweep(0.5, 360, 80) };
    let reflectivity = Scan::new(&coarse, |gate| if gate.km_from([30.0, 30.0]) < 10.0 { 35.0 } else { 12.0 });
    for (gate, found) in shear(&velocity, Some(&reflectivity)) {
        match gate.km_from([30.0, 30.0]) {
            ..9.0 => assert!(found.is_finite(), "{gate:?}"),
            12.0.. if gate.km > 8.0 => assert_eq!(found.to_bits(), Plane::NO_ECHO.to_bits(), "{gate:?}"),
            _ => {}
        }
    }
}

#[test]
fn sweeps_of_next_to_nothing_have_none() {
    for (rays, gates, value) in [(360, 50, Plane::NO_ECHO), (1, 1, 3.0), (2, 90, -3.0)] {
        let scan = Scan::new(&sweep(0.5, rays, gates), |_| value);
        assert!(shear(&scan, Some(&scan)).iter().all(|(_, found)| found.is_nan()));
    }
}
