//! The ticks of the vertical axis, in the unit that it is read in.

use skybrick_field::VerticalAxis;

use crate::{
    scene::{
        AltitudeUnit, ShownAltitude, Units,
        round::{nice_step, round_to_step},
    },
    world::space::Height,
};

/// In the order in which they are given room on the axis.
const STANDARD_HPA: [f64; 20] = [
    500.0, 1000.0, 100.0, 200.0, 300.0, 700.0, 850.0, 10.0, 1.0, 50.0, 0.1, 0.01, 400.0, 250.0, 150.0, 20.0,
    5.0, 70.0, 30.0, 2.0,
];
/// The least distance between two ticks, in CSS pixels.
const TICK_ROOM: f64 = 17.0;
const MOST_TICKS: f64 = 20.0;

/// Metres would make an axis's numbers long, so they are used only where asked for.
pub fn altitude(units: Units, axis: VerticalAxis) -> ShownAltitude {
    let by_default = (axis == VerticalAxis::Height).then_some(AltitudeUnit::Kilometres);
    Units { altitude: units.altitude.or(by_default), ..units }.altitude(axis)
}

/// The multiples of a round step from `low` to `high`; there are at most `most` steps.
pub fn round_numbers([low, high]: [f64; 2], most: f64) -> impl Iterator<Item = f64> {
    let step = nice_step(2.5 * (high - low) / most.clamp(2.5, MOST_TICKS));
    let steps = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    steps.map(move |n| round_to_step(n as f64 * step, step))
}

/// Levels in hPa or m with their numbers, for an axis that is `pixels` long.
pub fn ticks(height: Height, altitude: ShownAltitude, pixels: f64) -> Vec<(f64, String)> {
    let [bottom, top] = height.range.map(|level| altitude.shown(level));
    let (low, high) = (bottom.min(top), bottom.max(top));
    let candidates: Vec<f64> = match altitude.unit == AltitudeUnit::Hectopascals && bottom > 3.0 * top {
        true => STANDARD_HPA.into_iter().filter(|level| (low..=high).contains(level)).collect(),
        false => round_numbers([low, high], pixels / TICK_ROOM / 1.1).collect(),
    };
    let pixel = |level: f64| pixels * height.z(level) / height.top_z();
    let mut ticks: Vec<(f64, String)> = Vec::new();
    for number in candidates {
        let level = altitude.level(number);
        if ticks.iter().all(|tick| (pixel(tick.0) - pixel(level)).abs() >= TICK_ROOM) {
            let digits = if altitude.unit == AltitudeUnit::FlightLevel { 3 } else { 1 };
            ticks.push((level, format!("{number:0digits$}")));
        }
    }
    ticks
}
