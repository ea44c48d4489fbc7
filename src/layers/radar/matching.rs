//! Finds a pattern again in a later picture, by their correlation (Rinehart and Garvey 1978).

use glam::{DVec2, IVec2};

use crate::work::pause;

/// A pattern reaches this many points from its middle.
pub const HALF: i32 = 10;
/// With less, the pattern counts as lost.
const LEAST_CORRELATION: f64 = 0.5;

/// The points of a square that reaches `half` from its middle, row by row.
pub fn square(half: i32) -> impl Iterator<Item = IVec2> {
    (-half..=half).flat_map(move |y| (-half..=half).map(move |x| IVec2::new(x, y)))
}

/// Of the pairs that have both values, if half of all do.
fn correlation(pairs: impl Iterator<Item = DVec2>) -> f64 {
    let (mut all, mut count, mut sums, mut squares, mut products) = (0.0, 0.0, DVec2::ZERO, DVec2::ZERO, 0.0);
    for pair in pairs.inspect(|_| all += 1.0).filter(|pair| !pair.is_nan()) {
        (count, sums, squares, products) =
            (count + 1.0, sums + pair, squares + pair * pair, products + pair.x * pair.y);
    }
    let variances = squares - sums * sums / count;
    let has_pattern = 2.0 * count >= all && variances.cmpgt(1e-12 * squares).all();
    if has_pattern { (products - sums.x * sums.y / count) / variances.element_product().sqrt() } else { -1.0 }
}

/// By how many points `pattern` has moved in `picture`. They are the [`square`]s of [`HALF`] and of `HALF + reach`.
pub async fn shift(pattern: &[f64], picture: &[f64], reach: i32) -> Option<DVec2> {
    let half = HALF + reach;
    let likeness = |shift: IVec2| {
        let at = |point: IVec2| picture[((point.y + half) * (2 * half + 1) + point.x + half) as usize];
        let disc = square(HALF).zip(pattern).filter(|(point, _)| point.length_squared() <= HALF * HALF);
        correlation(disc.map(|(point, &own)| DVec2::new(own, at(point + shift))))
    };
    let mut best = (LEAST_CORRELATION, None);
    for shift in square(reach - 1) {
        let own = likeness(shift);
        if own > best.0 {
            best = (own, Some(shift));
        }
        if shift.x == 0 {
            pause().await;
        }
    }
    let (peak, shift) = (best.0, best.1?);
    // The top of the parabola through the best and its two neighbours.
    let between = IVec2::AXES.map(|axis| {
        let [before, after] = [shift - axis, shift + axis].map(likeness);
        ((after - before) / (2.0 * (2.0 * peak - before - after)).max(1e-12)).clamp(-0.5, 0.5)
    });
    Some(shift.as_dvec2() + DVec2::from(between))
}
