//! The smooth functions of which the demo is made.

pub fn bell(x: f32) -> f32 {
    // Far out, the result would be a subnormal number, with which arithmetic is slow.
    (-(x * x).min(20.0)).exp()
}

/// From -1 to 1, as `tanh` but cheaper.
pub fn ramp(x: f32) -> f32 {
    x / (1.0 + x * x).sqrt()
}

/// From 0 to 1.
pub fn step(x: f32) -> f32 {
    0.5 + 0.5 * ramp(x)
}

/// `x.max(0.0)`, with its corner rounded over `width`. It is the integral of `step(x / width)`.
pub fn hinge(x: f32, width: f32) -> f32 {
    0.5 * (x + (x * x + width * width).sqrt())
}

pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Smooth and irregular, within about ±1, with features some 3 units wide.
pub fn texture(x: f32, y: f32) -> f32 {
    let (x, y) = (x + 0.9 * (0.61 * y).sin(), y + 0.9 * (0.47 * x + 1.0).sin());
    0.55 * x.sin() * (1.13 * y).cos() + 0.3 * (1.9 * x + 1.3 * y).sin() + 0.15 * (2.3 * x - 3.1 * y).sin()
}
