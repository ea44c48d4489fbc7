//! Round numbers, for defaults, ticks and scales.

/// The greatest of 1, 2 and 5 times a power of ten that is not above `limit`.
pub fn nice_step(limit: f64) -> f64 {
    let power = 10f64.powf(limit.max(1e-30).log10().floor());
    [5.0, 2.0].into_iter().map(|factor| factor * power).find(|&step| step <= limit).unwrap_or(power)
}

/// The nearest multiple of a [`nice_step`], with no stray binary digits when printed.
pub fn round_to_step(number: f64, step: f64) -> f64 {
    let steps = (number / step).round();
    // Adding zero turns -0 into 0.
    0.0 + if step < 1.0 { steps / (1.0 / step).round() } else { steps * step }
}

/// Round numbers that enclose a range, and differ.
pub fn nice_range([low, high]: [f64; 2]) -> [f64; 2] {
    let step = if high > low { nice_step((high - low) / 12.0) } else { 1.0 };
    // A rounding error beyond a round number is not worth another step.
    let [low, high] = [(low / step + 1e-6).floor(), (high / step - 1e-6).ceil()];
    [low, high.max(low + 1.0)].map(|steps| round_to_step(steps * step, step))
}

/// The least range that holds this one and has zero in its middle.
pub fn centred([low, high]: [f64; 2]) -> [f64; 2] {
    let most = high.max(-low);
    [-most, most]
}

/// For people: with at most so many significant digits, unless its whole part has more.
pub fn number(value: f64, digits: i32) -> String {
    let power = (value.abs().log10() + 1e-9).floor().max(-300.0) as i32;
    if value != 0.0 && !(-3..21).contains(&power) && value.is_finite() {
        return format!("{}e{}", number(value / 10f64.powi(power), digits), number(power.into(), 3));
    }
    let rounded = round_to_step(value, 10f64.powi((power + 1 - digits).clamp(-15, 0)));
    rounded.to_string().replace('-', "−")
}
