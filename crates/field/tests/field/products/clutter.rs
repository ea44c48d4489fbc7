//! Made-up echoes with the polarimetric signatures of the textbooks.

use fastrand::Rng;
use skybrick_field::{
    Plane,
    radar::clutter::{Storms, clear, spare, suspects},
};

use super::{Gate, Scan, sweep};

/// The middle and half the spread of the reflectivity, the correlation coefficient and ZDR.
type Signature = [[f32; 2]; 3];

const RAIN: Signature = [[42.0, 3.0], [0.985, 0.01], [1.5, 0.5]];
const DRIZZLE: Signature = [[8.0, 3.0], [0.97, 0.03], [0.2, 0.5]];
const WET_SNOW: Signature = [[24.0, 3.0], [0.89, 0.06], [1.5, 1.0]];
const HAIL: Signature = [[62.0, 3.0], [0.75, 0.1], [0.0, 1.0]];
const DEBRIS: Signature = [[50.0, 10.0], [0.45, 0.25], [0.0, 2.0]];
const LIGHT_DEBRIS: Signature = [[24.0, 5.0], [0.5, 0.2], [0.0, 2.0]];
const INSECTS: Signature = [[12.0, 5.0], [0.8, 0.15], [6.0, 1.5]];
const BIRDS: Signature = [[22.0, 6.0], [0.6, 0.2], [1.0, 3.0]];
const GROUND: Signature = [[42.0, 20.0], [0.65, 0.3], [0.0, 6.0]];

/// A signature within some km of a place. Of several, the first counts.
type Disc = ([f64; 2], f64, Signature);

/// For each disc of the lowest sweep, the share of its gates that stay. They keep their values.
fn kept(sweeps: &[(f64, &[Disc])]) -> Vec<f64> {
    let (storms, mut random) = (Storms::new(100e3), Rng::with_seed(5));
    let disc_at =
        |discs: &[Disc], gate: Gate| discs.iter().position(|(centre, km, _)| gate.km_from(*centre) < *km);
    let survey = |&(elevation_deg, discs): &(f64, &[Disc])| {
        let [dbz, rho, zdr] = [0, 1, 2].map(|moment| {
            Scan::new(&sweep(elevation_deg, 720, 400), |gate| {
                let signature = disc_at(discs, gate).map(|at| discs[at].2[moment]);
                signature
                    .map_or(Plane::NO_ECHO, |[middle, spread]| middle + spread * (2.0 * random.f32() - 1.0))
            })
        });
        (suspects(dbz.ppi(), rho.ppi(), Some(zdr.ppi()), &storms), dbz)
    };
    let (mut suspects, raw) = Vec::from_iter(sweeps.iter().map(survey)).swap_remove(0);
    let (mut clean, mut counts) = (raw.values.clone(), vec![[0.0; 2]; sweeps[0].1.len()]);
    spare(&raw.sweep, &mut suspects, raw.ppi().width, &[&storms]);
    clear(&mut clean, &suspects);
    for (at, gate) in raw.gates() {
        assert!([raw.values[at], Plane::NO_ECHO].map(f32::to_bits).contains(&clean[at].to_bits()));
        if let Some(disc) = disc_at(sweeps[0].1, gate) {
            counts[disc][usize::from(clean[at].is_finite())] += 1.0;
        }
    }
    counts.into_iter().map(|[lost, kept]| kept / (lost + kept)).collect()
}

#[test]
fn clutter_insects_and_birds_go() {
    let shares = kept(&[(
        0.5,
        &[([20.0, 0.0], 8.0, GROUND), ([-30.0, 0.0], 20.0, INSECTS), ([0.0, 50.0], 15.0, BIRDS)],
    )]);
    assert!(shares.iter().all(|&share| share < 0.03), "{shares:?}");
}

#[test]
fn rain_and_the_melting_layer_stay() {
    let shares = kept(&[(
        2.5,
        &[([20.0, 0.0], 8.0, RAIN), ([-30.0, 0.0], 20.0, DRIZZLE), ([0.0, 50.0], 15.0, WET_SNOW)],
    )]);
    assert!(shares[..2] == [1.0; 2] && shares[2] > 0.999, "{shares:?}");
}

#[test]
fn hail_and_debris_stay_at_every_gate() {
    let discs = [
        ([40.0, 0.0], 5.0, HAIL),
        // At the tip of a hook, among the insects of the inflow.
        ([40.0, -14.0], 1.0, DEBRIS),
        ([40.0, -14.0], 1.5, LIGHT_DEBRIS),
        ([40.0, 0.0], 12.0, RAIN),
        // With no rain around it.
        ([-60.0, 0.0], 6.0, HAIL),
        ([40.0, -30.0], 18.0, INSECTS),
    ];
    let shares = kept(&[(0.5, &discs)]);
    assert!(shares[..5] == [1.0; 5] && shares[5] < 0.1, "{shares:?}");
}

#[test]
fn what_is_under_a_storm_stays() {
    let low = [([0.0, 40.0], 3.0, LIGHT_DEBRIS), ([0.0, -40.0], 3.0, LIGHT_DEBRIS)];
    assert_eq!(kept(&[(0.5, &low), (8.0, &[([0.0, 40.0], 5.0, HAIL)])]), [1.0, 0.0]);
}
