//! The units in which the page shows values. The scene itself keeps each variable's own.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use skybrick_field::{VerticalAxis, standard_atmosphere};

use super::round::{number, round_to_step};

/// In m/s.
pub const KNOT: f64 = 1852.0 / 3600.0;
const FREEZING_K: f64 = 273.15;
/// A hundred feet.
const FLIGHT_LEVEL_M: f64 = 30.48;

/// What is left out is shown as the dataset has it. Stored links rely on that, since contours lie at
/// multiples of their interval in the unit shown.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Units {
    pub speed: Option<SpeedUnit>,
    pub temperature: Option<TemperatureUnit>,
    pub altitude: Option<AltitudeUnit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SpeedUnit {
    #[serde(rename = "m/s")]
    MetresPerSecond,
    #[serde(rename = "kt")]
    Knots,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TemperatureUnit {
    #[serde(rename = "K")]
    Kelvin,
    #[serde(rename = "C")]
    Celsius,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AltitudeUnit {
    #[serde(rename = "hPa")]
    Hectopascals,
    #[serde(rename = "km")]
    Kilometres,
    #[serde(rename = "FL")]
    FlightLevel,
    #[serde(rename = "m")]
    Metres,
}

/// A value is shown as `value · scale + offset`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShownUnit {
    pub name: String,
    pub scale: f64,
    pub offset: f64,
}

/// A vertical axis, and the unit that it is read in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShownAltitude {
    pub axis: VerticalAxis,
    pub unit: AltitudeUnit,
}

impl Units {
    /// With °C, unless temperatures have a unit.
    pub(crate) fn or_celsius(self) -> Self {
        Self { temperature: self.temperature.or(Some(TemperatureUnit::Celsius)), ..self }
    }

    pub const KNOTS: Self = Self { speed: Some(SpeedUnit::Knots), temperature: None, altitude: None };

    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// For values in the unit `own`, if that is a speed or a temperature and one was chosen for those.
    pub(super) fn chosen(&self, own: &str) -> Option<ShownUnit> {
        let speed = self.speed.map(|unit| if unit == SpeedUnit::Knots { "kt" } else { "m/s" });
        let temperature =
            self.temperature.map(|unit| if unit == TemperatureUnit::Celsius { "°C" } else { "K" });
        speed.into_iter().chain(temperature).find_map(|name| {
            conversion(own, name).map(|[scale, offset]| ShownUnit { name: name.into(), scale, offset })
        })
    }

    /// For values in the unit `own` that are of no variable.
    pub fn shown(&self, own: &str) -> ShownUnit {
        self.chosen(own).unwrap_or_else(|| ShownUnit::unconverted(own))
    }

    /// A flight level is a pressure, and a height says nothing of either: heights are only ever lengths.
    pub fn altitude(&self, axis: VerticalAxis) -> ShownAltitude {
        let unit = match (axis, self.altitude) {
            (VerticalAxis::Pressure, unit) => unit.unwrap_or(AltitudeUnit::Hectopascals),
            (VerticalAxis::Height, None | Some(AltitudeUnit::Metres)) => AltitudeUnit::Metres,
            (VerticalAxis::Height, Some(_)) => AltitudeUnit::Kilometres,
        };
        ShownAltitude { axis, unit }
    }
}

impl Default for ShownUnit {
    fn default() -> Self {
        Self { name: String::new(), scale: 1.0, offset: 0.0 }
    }
}

impl ShownUnit {
    pub(super) fn unconverted(own: &str) -> Self {
        Self { name: with_exponents(own), ..Self::default() }
    }

    pub fn shown(&self, value: f64) -> f64 {
        value * self.scale + self.offset
    }

    pub fn own(&self, shown: f64) -> f64 {
        (shown - self.offset) / self.scale
    }

    /// As [`Self::own`], but to eight digits, for a default that scenes and links will hold.
    pub fn short_own(&self, shown: f64) -> f64 {
        let own = self.own(shown);
        if own == shown { own } else { format!("{own:.7e}").parse().unwrap_or(own) }
    }

    /// A value as it is shown, rounded so that a number that was typed comes back.
    pub fn number(&self, value: f64) -> String {
        let shown = self.shown(value);
        match self.offset {
            0.0 => number(shown, if self.scale.log10().fract() == 0.0 { 6 } else { 4 }),
            _ => number(round_to_step(shown, 1e-3), 6),
        }
    }

    /// The same, with the unit.
    pub fn label(&self, value: f64) -> String {
        format!("{} {}", self.number(value), self.name).trim_end().into()
    }
}

impl ShownAltitude {
    pub fn name(self) -> &'static str {
        match self.unit {
            AltitudeUnit::Hectopascals => "hPa",
            AltitudeUnit::Kilometres => "km",
            AltitudeUnit::FlightLevel => "FL",
            AltitudeUnit::Metres => "m",
        }
    }

    /// Of a level in hPa or m. A pressure's height is its pressure altitude in the standard atmosphere.
    pub fn shown(self, level: f64) -> f64 {
        let Some(unit_m) = self.unit_m() else { return level };
        let on_heights = self.axis == VerticalAxis::Height;
        (if on_heights { level } else { standard_atmosphere::height_m(100.0 * level) }) / unit_m
    }

    /// The reverse of [`Self::shown`].
    pub fn level(self, shown: f64) -> f64 {
        let Some(m) = self.unit_m().map(|unit_m| shown * unit_m) else { return shown };
        if self.axis == VerticalAxis::Height { m } else { standard_atmosphere::pressure_pa(m) / 100.0 }
    }

    /// A level in hPa or m as `250 hPa`, `10.4 km` or `FL340`.
    pub fn label(self, level: f64) -> String {
        // Adding zero turns -0 into 0.
        let rounded = |parts: f64| (self.shown(level) * parts).round() / parts + 0.0;
        match self.unit {
            AltitudeUnit::FlightLevel => format!("FL{:03}", rounded(1.0) as i32),
            AltitudeUnit::Metres => format!("{} m", rounded(1.0)),
            _ => format!("{} {}", rounded(10.0), self.name()),
        }
    }

    fn unit_m(self) -> Option<f64> {
        match self.unit {
            AltitudeUnit::Hectopascals => None,
            AltitudeUnit::Kilometres => Some(1000.0),
            AltitudeUnit::FlightLevel => Some(FLIGHT_LEVEL_M),
            AltitudeUnit::Metres => Some(1.0),
        }
    }
}

/// `[scale, offset]` from one unit of speed or temperature to another, or between two spellings of any.
pub fn conversion(from: &str, to: &str) -> Option<[f64; 2]> {
    match (parse(from), parse(to)) {
        (Some(Own::Speed(from)), Some(Own::Speed(to))) => Some([from / to, 0.0]),
        (Some(Own::Temperature(from, a)), Some(Own::Temperature(to, b))) => Some([from / to, (a - b) / to]),
        _ => (bare(from) == bare(to)).then_some([1.0, 0.0]),
    }
}

/// Whether it is one of speed or temperature, for which a scene has a choice.
pub(super) fn has_choice(unit: &str) -> bool {
    parse(unit).is_some()
}

/// Raises exponents, such as ecCodes' `s**-1` and CF's `s-1`.
fn with_exponents(unit: &str) -> String {
    let (mut written, mut rest) = (String::new(), unit);
    while let Some(letter) = rest.chars().next() {
        written.push(letter);
        rest = &rest[letter.len_utf8()..];
        let power = rest.strip_prefix("**").or(rest.strip_prefix('^')).unwrap_or(rest);
        let (sign, power) = power.strip_prefix('-').map_or(("", power), |power| ("⁻", power));
        if let Some(digit) = power.chars().next().and_then(|it| it.to_digit(10))
            && letter.is_ascii_alphabetic()
            && !(letter == 'e' && written[..written.len() - 1].ends_with(char::is_numeric))
            && !power[1..].starts_with(|next: char| next.is_ascii_alphanumeric() || "_.".contains(next))
        {
            written.extend(sign.chars().chain("⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)));
            rest = &power[1..];
        }
    }
    written
}

enum Own {
    /// In m/s.
    Speed(f64),
    /// One degree, and its zero, in K.
    Temperature(f64, f64),
}

/// Without case, spaces and the marks of powers, and with `a/b` as `ab-1`.
fn bare(unit: &str) -> String {
    let is_kept = |letter: &char| !" *^_.°{}".contains(*letter);
    let bare: String = unit.chars().filter(is_kept).map(|letter| letter.to_ascii_lowercase()).collect();
    match bare.split_once('/') {
        Some((above, below)) => format!("{above}{below}-1"),
        None => bare,
    }
}

fn parse(unit: &str) -> Option<Own> {
    let bare = bare(unit);
    let without_degrees = bare.trim_start_matches("degrees").trim_start_matches("degree");
    match without_degrees.trim_start_matches("deg") {
        "k" | "kelvin" | "kelvins" => Some(Own::Temperature(1.0, 0.0)),
        "c" | "celsius" | "centigrade" => Some(Own::Temperature(1.0, FREEZING_K)),
        "f" | "fahrenheit" => Some(Own::Temperature(5.0 / 9.0, 459.67 * 5.0 / 9.0)),
        "ms-1" | "msec-1" | "mps" => Some(Own::Speed(1.0)),
        "kt" | "kts" | "kn" | "knot" | "knots" => Some(Own::Speed(KNOT)),
        "kmh-1" | "kmhr-1" => Some(Own::Speed(1.0 / 3.6)),
        words => {
            let per = words.strip_prefix("meter").or(words.strip_prefix("metre"))?;
            let per = per.strip_suffix("second-1").or(per.strip_suffix("persecond"))?;
            matches!(per, "" | "s").then_some(Own::Speed(1.0))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHOSEN: Units = Units {
        speed: Some(SpeedUnit::Knots),
        temperature: Some(TemperatureUnit::Celsius),
        altitude: Some(AltitudeUnit::FlightLevel),
    };

    #[test]
    fn units_convert_however_files_spell_them() {
        let speeds =
            ["m/s", "m s-1", "m s**-1", "m.s-1", "m s^-1", "meter/second", "meters_per_second", "M/S"];
        let cases: [(&[&str], f64, &str, f64); 6] = [
            (&speeds, 18.52, "kt", 36.0),
            (&["knots", "kts"], 36.0, "kt", 36.0),
            (&["km/h", "km h-1"], 18.52, "kt", 10.0),
            (&["K", "degK", "degrees_K", "Kelvin"], 253.15, "°C", -20.0),
            (&["degC", "°C", "degrees Celsius", "C"], -20.0, "°C", -20.0),
            (&["degF"], -4.0, "°C", -20.0),
        ];
        for (spellings, value, name, expected) in cases {
            for own in spellings {
                let unit = CHOSEN.shown(own);
                assert!(unit.name == name && (unit.shown(value) - expected).abs() < 1e-9, "{own}");
                assert!((unit.own(expected) - value).abs() < 1e-9, "{own}");
            }
        }
        for (own, name) in
            [("Pa s**-1", "Pa s⁻¹"), ("m2 s-1", "m² s⁻¹"), ("K^2 h12", "K² h12"), ("1e-3 m", "1e-3 m")]
        {
            assert_eq!(CHOSEN.shown(own), ShownUnit { name: name.into(), ..ShownUnit::default() });
        }
        for own in ["K/s", "m", "degrees", "kg/kg", "%", ""] {
            assert_eq!(CHOSEN.shown(own), ShownUnit { name: own.into(), ..ShownUnit::default() });
        }
        assert_eq!(conversion("kg kg**-1", "kg/kg"), Some([1.0, 0.0]));
        assert_eq!(conversion("degC", "K"), Some([1.0, 273.15]));
        assert_eq!(conversion("g/kg", "kg/kg"), None);
    }

    /// ICAO's table has 250 hPa at 10,363 m, which is 33,999 ft.
    #[test]
    fn flight_levels_are_pressure_altitudes() {
        let flight = CHOSEN.altitude(VerticalAxis::Pressure);
        assert_eq!([250.0, 850.0, 100.0].map(|hpa| flight.label(hpa)), ["FL340", "FL048", "FL531"]);
        assert!((flight.level(339.99) - 250.0).abs() < 0.01);
        assert_eq!(CHOSEN.altitude(VerticalAxis::Height).label(10_363.0), "10.4 km");
        assert_eq!(Units::default().altitude(VerticalAxis::Pressure).label(250.0), "250 hPa");
    }
}
