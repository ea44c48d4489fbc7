//! The codec and the quantisation, on seeded random input.

use std::{
    f64::consts::{E, TAU},
    sync::Arc,
};

use fastrand::Rng;
use skybrick_bricks::{
    ArrayWriter, BRICK_SHAPE, Brick, BrickList, FieldIndex, LoadedField, MISSING_CODE, Precision, Region,
    Scale, Store, Stored,
};
use skybrick_field::{Axis, Earth, Grid, Levels, Missing, Plane, Projection};

use crate::packs::Memory;

/// Smooth, noisy, constant, holed or of very skewed frequencies, which need the longest codes.
fn random_brick(rng: &mut Rng) -> Brick {
    let shape = BRICK_SHAPE.map(|most| if rng.bool() { most } else { rng.usize(1..=most) });
    let (kind, noise, holes) = (rng.u8(0..4), 1_u32 << rng.u32(0..=16), rng.f32().powi(4));
    let mut in_hole = false;
    let code = |at: usize| {
        in_hole = if rng.u8(..) < 4 { rng.f32() < holes } else { in_hole };
        match kind {
            _ if in_hole => MISSING_CODE,
            0 => 7,
            1 => rng.u32(..noise) as u16,
            2 => rng.u32(..).trailing_zeros() as u16,
            _ => (at % shape[0] * 9 + at / shape[0] + rng.u32(..noise) as usize) as u16,
        }
    };
    Brick { shape, codes: (0..shape.iter().product()).map(code).collect() }
}

#[test]
fn bricks_come_back_exactly() {
    let mut rng = Rng::with_seed(1);
    for case in 0..400 {
        let mut brick = random_brick(&mut rng);
        // As a coarse tier is rounded.
        let grain = if rng.bool() { 0 } else { rng.u8(1..16) };
        brick.codes.iter_mut().filter(|_| rng.u8(..) > 2).for_each(|code| *code <<= grain);
        assert!(Brick::decode(&brick.encode()) == Ok(brick), "case {case}");
    }
}

#[test]
fn bricks_are_hardly_larger_than_their_entropy() {
    let mut rng = Rng::with_seed(2);
    let count = BRICK_SHAPE.iter().product();
    let mut assert_under = |most: f64, case: &str, code: &mut dyn FnMut(&mut Rng) -> u16| {
        let codes = (0..count).map(|_| code(&mut rng)).collect();
        let bits = 8.0 * Brick { shape: BRICK_SHAPE, codes }.encode().len() as f64 / count as f64;
        assert!(bits < most, "{case} takes {bits} bits a value");
    };
    assert_under(0.02, "missing", &mut |_| MISSING_CODE);
    assert_under(5.1, "white noise", &mut |rng| rng.u16(..32));
    assert_under(5.1, "a rounded tier", &mut |rng| rng.u16(..32) * 16);
    assert_under(5.1, "a step that the source does not state", &mut |rng| rng.u16(..32) * 3);
    // Random walks. The sum of 12 uniform numbers is nearly normal, with a variance of 1.
    for deviation in [3.0, 10.0, 30.0, 100.0] {
        let (entropy, mut code) = (f64::log2(deviation * (TAU * E).sqrt()), 0_u16);
        // Each row starts with a whole code.
        assert_under((16.0 + 63.0 * entropy) / 64.0 + 0.4, "a walk", &mut |rng| {
            let step = deviation * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0);
            code = code.wrapping_add_signed(step.round() as i16);
            code
        });
    }
}

#[test]
fn a_damaged_brick_is_refused_or_decoded_but_never_panics() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        let mut bytes = random_brick(&mut rng).encode();
        assert!(Brick::decode(&bytes[..rng.usize(..bytes.len() - 1)]).is_err());
        let reach = if rng.bool() { 200 } else { usize::MAX };
        let at = rng.usize(..bytes.len().min(reach));
        bytes[at] ^= rng.u8(1..);
        assert!(
            Brick::decode(&bytes)
                .ok()
                .is_none_or(|brick| brick.codes.len() == brick.shape.iter().product::<usize>())
        );
    }
}

fn random_plane(rng: &mut Rng) -> Plane {
    let (centre, spread) = (10_f32.powi(rng.i32(-12..12)) * (rng.f32() - 0.5), 10_f32.powi(rng.i32(-30..30)));
    let count = rng.usize(2..300);
    let value = |_| match rng.u8(..40) {
        0 => f32::NAN,
        1 => f32::INFINITY,
        2 => f32::NEG_INFINITY,
        _ => centre + spread * (rng.f32() - 0.5),
    };
    (0..count).map(value).collect::<Vec<_>>().into()
}

#[test]
fn the_error_is_at_most_an_8000th_of_the_range() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..2000 {
        let plane = random_plane(&mut rng);
        let finite = || plane.values.iter().filter(|value| value.is_finite()).map(|&value| f64::from(value));
        let range = finite().fold(f64::MIN, f64::max) - finite().fold(f64::MAX, f64::min);
        let Some(scale) = Scale::fit(&plane, Precision::Values) else {
            assert_eq!(finite().count(), 0);
            continue;
        };
        for (&value, code) in plane.values.iter().zip(scale.encode(&plane.values)) {
            let error = (scale.decode(code) - f64::from(value)).abs();
            assert!(
                if value.is_finite() { error <= range / 8000.0 } else { code == MISSING_CODE },
                "{value} in {scale:?}"
            );
        }
    }
}

/// Levels that arrive in separate jobs are joined by decoding them and writing them again.
#[test]
fn writing_decoded_values_again_gives_the_same_codes() {
    let mut rng = Rng::with_seed(5);
    for precision in [Precision::Values, Precision::Coordinate].repeat(2000) {
        let plane = random_plane(&mut rng);
        let Some(scale) = Scale::fit(&plane, precision) else { continue };
        let codes = scale.encode(&plane.values);
        let again = Plane {
            values: codes.iter().map(|&code| scale.decode(code) as f32).collect(),
            step: Some(scale.step),
        };
        assert_eq!(Scale::fit(&again, precision), Some(scale));
        assert_eq!(scale.encode(&again.values), codes);
    }
}

#[test]
fn coarsely_packed_values_keep_their_own_step() {
    let plane = Plane { values: vec![-31.5, 0.0, 12.5, f32::NAN, 74.0], step: Some(0.5) };
    let scale = Scale::fit(&plane, Precision::Values).unwrap();
    assert_eq!(scale, Scale { offset: -31.5, step: 0.5, top: 211 });
    assert_eq!(scale.encode(&plane.values), [0, 63, 88, MISSING_CODE, 211]);
}

/// `value` is in whole numbers, of column, row and level.
fn write(memory: &Memory, [nx, ny, nz]: [usize; 3], value: impl Fn([usize; 3]) -> f32) -> Arc<FieldIndex> {
    let plane =
        |k| Plane { values: (0..nx * ny).map(|at| value([at % nx, at / nx, k])).collect(), step: Some(1.0) };
    write_planes(memory, [nx, ny], &(0..nz).map(plane).collect::<Vec<_>>(), Precision::Values)
}

fn write_planes(
    memory: &Memory,
    shape: [usize; 2],
    planes: &[Plane],
    precision: Precision,
) -> Arc<FieldIndex> {
    let [x, y] = shape.map(|count| Axis::Regular { start: 0.0, step: 0.5, count });
    let grid = Grid::new(Projection::LonLat, Earth::sphere(6e6), x, y);
    let packer = memory.packer();
    let mut writer = ArrayWriter::new(&packer, &grid, precision);
    writer.push(planes).unwrap();
    let (mut values, levels) =
        (writer.finish().unwrap(), Levels::Height { m: (0..planes.len()).map(|k| k as f64).collect() });
    packer.seal(&mut values.tiers).unwrap();
    Arc::new(FieldIndex { grid, levels, blend: Default::default(), values, coordinate: None, ground: None })
}

/// A level of any magnitude, with holes and a radar's marks; some are packed on a step, as in GRIB.
fn random_level(rng: &mut Rng, count: usize) -> Plane {
    let spread = 10_f64.powi(rng.i32(-25..25));
    let centre = spread * 10_f64.powi(rng.i32(-2..3)) * (rng.f64() - 0.5);
    let (steps, holes) = (rng.bool().then(|| f64::from(1 << rng.u32(0..20))), rng.f32().powi(4) * 1.2);
    let value = |_| {
        if rng.f32() < holes {
            return [f32::NAN, Plane::NO_ECHO, Plane::RANGE_FOLDED][rng.usize(..3)];
        }
        let share = rng.f64();
        (centre + spread * steps.map_or(share, |steps| (share * steps).round() / steps)) as f32
    };
    Plane { values: (0..count).map(value).collect(), step: steps.map(|steps| spread / steps) }
}

#[test]
fn any_array_comes_back_within_the_error_bound_and_inside_its_bricks_bounds() {
    let mut rng = Rng::with_seed(6);
    for case in 0..60 {
        let [nx, ny, nz] = [140, 140, 35].map(|most| rng.usize(1..most));
        let (precision, share) = [(Precision::Values, 8000.0), (Precision::Coordinate, 128_000.0)][case % 2];
        let planes: Vec<Plane> = (0..nz).map(|_| random_level(&mut rng, nx * ny)).collect();
        let memory = Memory::default();
        let field = write_planes(&memory, [nx, ny], &planes, precision);
        // As a reader gets it: through JSON, and its checks.
        let field: Arc<FieldIndex> = memory.open(memory.save(FieldIndex::clone(&field))).unwrap();
        let load = |store: &mut Store| {
            let list = store.get::<BrickList>(field.values.tiers[0])?;
            Ok((list, LoadedField::load(store, &field, Region::whole(&field, 0, 0..nz))?))
        };
        let (list, loaded) = Store::default().resolve(|request| memory.read(request), load).unwrap();

        for (k, plane) in planes.iter().enumerate() {
            let finite =
                || plane.values.iter().filter(|value| value.is_finite()).map(|&value| f64::from(value));
            let (low, high) = (finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max));
            let rounding = f64::from(f32::EPSILON) * low.abs().max(high.abs());
            let within = match plane.step {
                Some(step) if (high - low) / step < 4000.0 => rounding,
                _ => rounding + (high - low) / share,
            };
            for (at, &value) in plane.values.iter().enumerate() {
                let [i, j] = [at % nx, at / nx];
                let bounds = list.bricks[(k / 16 * ny.div_ceil(64) + j / 64) * nx.div_ceil(64) + i / 64].1;
                let is_right = match loaded.values.point([i, j], k) {
                    Ok(got) => {
                        (got - f64::from(value)).abs() <= within
                            && bounds
                                .is_some_and(|[low, high]| (f64::from(low)..=f64::from(high)).contains(&got))
                    }
                    Err(Missing::NoEcho) => value.to_bits() == Plane::NO_ECHO.to_bits(),
                    Err(Missing::RangeFolded) => value.to_bits() == Plane::RANGE_FOLDED.to_bits(),
                    Err(_) => value.to_bits() == f32::NAN.to_bits(),
                };
                assert!(
                    is_right,
                    "case {case}: {value} at {i}, {j}, {k} is {:?}",
                    loaded.values.point([i, j], k)
                );
            }
        }
    }
}

#[test]
fn a_rough_field_is_exact_at_full_resolution_and_rounded_a_little_above() {
    let value = |[i, j, k]: [usize; 3]| match Rng::with_seed((i + 128 * (j + 128 * k)) as u64).u16(..3000) {
        ..100 => f32::NAN,
        code => f32::from(code),
    };
    let memory = Memory::default();
    let field = write(&memory, [128, 128, 2], value);
    for (tier, within) in [(0, 0.0), (1, 8.0)] {
        let (read, region) = (|request: &_| memory.read(request), Region::around(tier, [[0, 0]], 0..2));
        let loaded =
            Store::default().resolve(read, |store| LoadedField::load(store, &field, region.clone())).unwrap();
        for [i, j] in (0..64 * 64).map(|at| [at % 64, at / 64]) {
            let (got, expected) = (loaded.values.at([i, j], 1), f64::from(value([i << tier, j << tier, 1])));
            assert!(if expected.is_nan() {
                got.is_nan()
            } else {
                (got - expected).abs() <= within && got < 3000.0
            });
        }
    }
}

#[test]
fn tiers_keep_every_nth_point_and_their_bounds_hide_no_core() {
    let ([nx, ny, nz], core) = ([150, 67, 18], [131, 65, 17]);
    let value = |at: [usize; 3]| if at == core { 4000.0 } else { (at[0] + 2 * at[1] + 3 * at[2]) as f32 };
    let memory = Memory::default();
    let field = write(&memory, [nx, ny, nz], value);
    assert_eq!(field.values.tiers.len(), 3);

    let read = |request: &_| memory.read(request);
    for (tier, &list) in field.values.tiers.iter().enumerate() {
        let columns: Vec<_> = (0..ny.div_ceil(1 << tier))
            .flat_map(|j| (0..nx.div_ceil(1 << tier)).map(move |i| [i, j]))
            .collect();
        let region = Region::around(tier, columns.clone(), 0..nz);
        let loaded =
            Store::default().resolve(read, |store| LoadedField::load(store, &field, region.clone())).unwrap();
        for ([i, j], k) in columns.into_iter().flat_map(|column| (0..nz).map(move |k| (column, k))) {
            assert_eq!(loaded.values.at([i, j], k), f64::from(value([i << tier, j << tier, k])));
        }
        let list = Store::default().resolve(read, |store| store.get::<BrickList>(list)).unwrap();
        let holds_core: Vec<bool> = list.bricks.iter().map(|entry| entry.1.unwrap()[1] >= 4000.0).collect();
        assert_eq!(holds_core.iter().position(|&holds| holds), Some(holds_core.len() - 1));
    }
}
