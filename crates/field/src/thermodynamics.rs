//! Moist air at one point. Pressures are in Pa, temperatures in K; humidity is over liquid water.
//!
//! The constants and the choice of formulas are MetPy's, so that results can be compared.

/// Of dry air and of water vapour, in J/(kg K).
pub const R_DRY: f32 = 287.047_5;
const R_VAPOUR: f32 = 461.523_1;
const EPSILON: f32 = R_DRY / R_VAPOUR;
const KAPPA: f32 = 2.0 / 7.0;
const REFERENCE_PA: f32 = 100_000.0;
pub const FREEZING_K: f32 = 273.15;
/// The specific heat of vapour, in J/(kg K).
const VAPOUR_HEAT: f32 = 1860.078;
/// Of vaporisation at the triple point, in J/kg.
const LATENT_HEAT: f32 = 2_500_840.0;
const SATURATION_AT_FREEZING_PA: f32 = 611.2;

/// Standard gravity, in m/s².
pub const GRAVITY: f64 = 9.806_65;

#[inline]
pub fn potential_temperature(temperature: f32, pressure: f32) -> f32 {
    temperature * (REFERENCE_PA / pressure).powf(KAPPA)
}

#[inline]
pub fn temperature(potential_temperature: f32, pressure: f32) -> f32 {
    potential_temperature * (pressure / REFERENCE_PA).powf(KAPPA)
}

/// That at which air has both temperatures.
pub fn pressure(temperature: f32, potential_temperature: f32) -> f32 {
    REFERENCE_PA * (temperature / potential_temperature).powf(1.0 / KAPPA)
}

/// Equation 13 of Ambaum (2020).
#[inline]
pub fn saturation_vapour_pressure(temperature: f32) -> f32 {
    const TRIPLE_POINT_K: f32 = 273.16;
    /// The specific heat of water less that of vapour.
    const HEAT_GAP: f32 = 4219.4 - VAPOUR_HEAT;
    let ratio = TRIPLE_POINT_K / temperature;
    let exponent = (LATENT_HEAT / TRIPLE_POINT_K + HEAT_GAP) * (1.0 - ratio) + HEAT_GAP * ratio.ln();
    SATURATION_AT_FREEZING_PA * (exponent / R_VAPOUR).exp()
}

/// The inverse of [`saturation_vapour_pressure`]. [`dew_point`] is up to 0.1 K from it.
pub fn saturation_temperature(vapour_pressure: f32) -> f32 {
    (0..3).fold(dew_point(vapour_pressure), |guess, _| {
        guess
            + (vapour_pressure / saturation_vapour_pressure(guess)).ln() * R_VAPOUR * guess * guess
                / LATENT_HEAT
    })
}

#[inline]
pub fn mixing_ratio(vapour_pressure: f32, pressure: f32) -> f32 {
    EPSILON * vapour_pressure / (pressure - vapour_pressure)
}

/// The exponent of the adiabat of air that is not saturated.
pub fn moist_kappa(mixing_ratio: f32) -> f32 {
    (R_DRY + mixing_ratio * R_VAPOUR) / (R_DRY / KAPPA + mixing_ratio * VAPOUR_HEAT)
}

/// dT / d ln p of saturated air that drops all its condensate.
pub fn moist_lapse(temperature: f32, pressure: f32) -> f32 {
    let heat = LATENT_HEAT * mixing_ratio(saturation_vapour_pressure(temperature), pressure);
    (R_DRY * temperature + heat)
        / (R_DRY / KAPPA + heat * LATENT_HEAT / (R_VAPOUR * temperature * temperature))
}

/// The potential temperature and the mixing ratio that air has once its excess vapour has condensed and fallen out.
pub fn after_condensation([theta, ratio]: [f32; 2], pressure: f32) -> [f32; 2] {
    let kelvin = temperature(theta, pressure);
    let saturated = mixing_ratio(saturation_vapour_pressure(kelvin), pressure);
    let warming = LATENT_HEAT * KAPPA / (R_DRY * kelvin);
    let condensed =
        (ratio - saturated).max(0.0) / (1.0 + warming * saturated * LATENT_HEAT / (R_VAPOUR * kelvin));
    [theta * (1.0 + warming * condensed), ratio - condensed]
}

/// Models' numerics leave small negative humidities, which mean dry air. NaN stays NaN.
#[inline]
fn not_negative(humidity: f32) -> f32 {
    if humidity < 0.0 { 0.0 } else { humidity }
}

#[inline]
pub fn vapour_pressure_of_specific_humidity(specific_humidity: f32, pressure: f32) -> f32 {
    not_negative(pressure * specific_humidity / (EPSILON + (1.0 - EPSILON) * specific_humidity))
}

#[inline]
pub fn vapour_pressure_of_mixing_ratio(mixing_ratio: f32, pressure: f32) -> f32 {
    not_negative(pressure * mixing_ratio / (EPSILON + mixing_ratio))
}

#[inline]
pub fn vapour_pressure_of_relative_humidity(percent: f32, temperature: f32) -> f32 {
    not_negative(percent / 100.0 * saturation_vapour_pressure(temperature))
}

/// In %.
#[inline]
pub fn relative_humidity(vapour_pressure: f32, temperature: f32) -> f32 {
    100.0 * vapour_pressure / saturation_vapour_pressure(temperature)
}

/// The inverse of equation 10 of Bolton (1980). Air without vapour has none: NaN.
#[inline]
pub fn dew_point(vapour_pressure: f32) -> f32 {
    let log = (vapour_pressure / SATURATION_AT_FREEZING_PA).ln();
    FREEZING_K + 243.5 * log / (17.67 - log)
}

/// Equations 21, 24 and 39 of Bolton (1980). For dry air it is the potential temperature.
#[inline]
pub fn equivalent_potential_temperature(temperature: f32, vapour_pressure: f32, pressure: f32) -> f32 {
    let dry_pressure = pressure - vapour_pressure;
    let mixing_ratio = mixing_ratio(vapour_pressure, pressure);
    let condensation_k = 55.0 + 2840.0 / (3.5 * temperature.ln() - (vapour_pressure / 100.0).ln() - 4.805);
    let expansion = KAPPA * (REFERENCE_PA / dry_pressure).ln()
        + 0.28 * mixing_ratio * (temperature / condensation_k).ln();
    let heating = mixing_ratio * (1.0 + 0.448 * mixing_ratio) * (3036.0 / condensation_k - 1.78);
    temperature * (expansion + heating).exp()
}

#[inline]
pub fn virtual_temperature(temperature: f32, vapour_pressure: f32, pressure: f32) -> f32 {
    temperature / (1.0 - (1.0 - EPSILON) * vapour_pressure / pressure)
}

/// The geopotential metres from the lower of two pressures up to the upper, in hydrostatic balance.
#[inline]
pub fn thickness(mean_virtual_temperature: f32, [lower, upper]: [f32; 2]) -> f32 {
    R_DRY / GRAVITY as f32 * mean_virtual_temperature * ((lower - upper) / upper).ln_1p()
}

/// Of a height above sea level, with gravity that falls off as over a sphere.
#[inline]
pub fn geopotential_height(height_m: f32) -> f32 {
    const MEAN_RADIUS_M: f32 = 6_371_009.0;
    height_m / (1.0 + height_m / MEAN_RADIUS_M)
}
