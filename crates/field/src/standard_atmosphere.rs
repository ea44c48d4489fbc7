//! The ICAO standard atmosphere up to 32 km, continued above with its last lapse rate.

const SEA_LEVEL_PA: f64 = 101_325.0;
/// g / R of dry air, in K/m.
const GRAVITY_OVER_R: f64 = 9.806_65 / 287.052_87;

/// Each layer's base in geopotential metres, its temperature there in K, and its gradient in K/m.
const LAYERS: [(f64, f64, f64); 3] =
    [(0.0, 288.15, -0.0065), (11_000.0, 216.65, 0.0), (20_000.0, 216.65, 0.001)];

pub fn pressure_pa(height_m: f64) -> f64 {
    let (mut pressure, mut top) = (SEA_LEVEL_PA, height_m);
    for (base, kelvin, gradient) in
        LAYERS.into_iter().rev().filter(|layer| layer.0 == 0.0 || layer.0 < height_m)
    {
        let depth = std::mem::replace(&mut top, base) - base;
        pressure *= if gradient == 0.0 {
            (-GRAVITY_OVER_R * depth / kelvin).exp()
        } else {
            (1.0 + gradient * depth / kelvin).powf(-GRAVITY_OVER_R / gradient)
        };
    }
    pressure
}

pub fn height_m(pressure: f64) -> f64 {
    let (base, kelvin, gradient) =
        LAYERS.into_iter().rfind(|layer| pressure_pa(layer.0) > pressure).unwrap_or(LAYERS[0]);
    let ratio = pressure / pressure_pa(base);
    if gradient == 0.0 {
        base - kelvin * ratio.ln() / GRAVITY_OVER_R
    } else {
        base + kelvin / gradient * (ratio.powf(-gradient / GRAVITY_OVER_R) - 1.0)
    }
}
