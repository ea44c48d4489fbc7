//! From stored numbers to values: masked first, then scaled (CF 2.5.1 and 8.1).

use skybrick_field::Plane;

use super::{Attribute, Attributes, Kind, Numbers};
use crate::radar::moment::is_in_dbz;

/// Values are single, so what is beyond these would be infinite.
const UNBOUNDED: [f64; 2] = [f32::MIN as f64, f32::MAX as f64];

#[derive(Clone)]
pub struct Packing {
    is_integer: bool,
    sign: Sign,
    fills: Vec<f64>,
    /// What a radar stores where it saw nothing, if that is not what it stores where it did not look.
    no_echo: Option<f64>,
    valid_stored: [f64; 2],
    valid_scaled: [f64; 2],
    scale: f64,
    offset: f64,
}

impl Packing {
    pub fn new(attributes: &Attributes, kind: Kind, implicit_fill: Option<f64>) -> Self {
        let is_integer = matches!(kind, Kind::Integer { .. });
        let sign = Sign::new(attributes, kind);
        let as_stored = |number: f64| match kind {
            Kind::Float32 => f64::from(number as f32),
            _ => sign.apply(number),
        };
        let mut fills = attributes.numbers("missing_value");
        // A Zarr array may have two: that of its metadata, and an attribute.
        let stated = attributes.numbers("_FillValue");
        fills.extend(implicit_fill.filter(|_| stated.is_empty()));
        fills.extend(stated.into_iter().take(2));
        if kind == Kind::Float64 {
            // Doubles are often filled with a float's marker.
            fills.extend(fills.clone().into_iter().map(|fill| f64::from(fill as f32)));
        }
        let mut fills: Vec<f64> = fills.into_iter().filter(|fill| fill.is_finite()).map(as_stored).collect();
        fills.dedup();

        let range = attributes.numbers("valid_range");
        let limit = |index: usize, name| range.get(index).copied().or(attributes.number(name));
        let limits = [limit(0, "valid_min"), limit(1, "valid_max")];
        let limits_are_real = ["valid_range", "valid_min", "valid_max"]
            .iter()
            .any(|name| matches!(attributes.get(name), Some(Attribute::Reals(_))));
        let valid = |convert: &dyn Fn(f64) -> f64| {
            let [least, most] = UNBOUNDED;
            let valid = [0, 1].map(|end| limits[end].map_or(UNBOUNDED[end], convert).clamp(least, most));
            if valid[0] < valid[1] { valid } else { UNBOUNDED }
        };
        let (scale, offset) = (
            attributes.number("scale_factor").unwrap_or(1.0),
            attributes.number("add_offset").unwrap_or(0.0),
        );
        // A range in the unpacked type, as NOAA's reanalyses have it, is in the unpacked unit.
        let (valid_stored, valid_scaled) = if is_integer && limits_are_real {
            let ([least, most], rounding) = (valid(&|limit| limit), scale.abs() / 2.0);
            (UNBOUNDED, [least - rounding, most + rounding])
        } else {
            (valid(&as_stored), UNBOUNDED)
        };
        Self {
            is_integer,
            sign,
            fills,
            no_echo: no_echo_code(attributes).map(as_stored),
            valid_stored,
            valid_scaled,
            scale,
            offset,
        }
    }

    /// The spacing of the values that can occur.
    pub fn step(&self) -> Option<f64> {
        (self.is_integer && self.scale.is_normal()).then_some(self.scale.abs())
    }

    pub fn coordinate(&self, stored: f64) -> f64 {
        let stored = self.sign.apply(stored);
        if self.fills.contains(&stored) { f64::NAN } else { stored * self.scale + self.offset }
    }

    pub fn has_no_echo_code(&self) -> bool {
        self.no_echo.is_some()
    }

    pub fn unpack(&self, numbers: Numbers) -> Vec<f32> {
        let Some(code) = self.no_echo else { return self.unpack_plain(numbers) };
        let is_code = |number: f64| self.sign.apply(number) == code;
        let are_clear: Vec<bool> = match &numbers {
            Numbers::Single(all) => all.iter().map(|&number| is_code(number.into())).collect(),
            Numbers::Double(all) => all.iter().copied().map(is_code).collect(),
        };
        let values = self.unpack_plain(numbers).into_iter().zip(are_clear);
        values.map(|(value, is_clear)| if is_clear { Plane::NO_ECHO } else { value }).collect()
    }

    fn unpack_plain(&self, numbers: Numbers) -> Vec<f32> {
        match numbers {
            Numbers::Single(values) if !self.is_integer && [self.scale, self.offset] == [1.0, 0.0] => {
                self.mask(values)
            }
            Numbers::Single(values) => self.unpack_all(values),
            Numbers::Double(values) => self.unpack_all(values),
        }
    }

    /// The usual case, floats that need no scaling, in place and without widening them.
    fn mask(&self, mut values: Vec<f32>) -> Vec<f32> {
        let [least, most] = self.valid_stored.map(|limit| limit as f32);
        for &fill in if self.fills.is_empty() { &[f64::NAN] } else { &self.fills[..] } {
            for value in &mut values {
                let is_valid = (*value != fill as f32) & (least <= *value) & (*value <= most);
                *value = if is_valid { *value } else { f32::NAN };
            }
        }
        values
    }

    /// One simple pass a rule, so that each is vectorised.
    fn unpack_all<T: Copy + Into<f64> + From<f32>>(&self, mut stored: Vec<T>) -> Vec<f32> {
        let (sign, missing) = (self.sign, T::from(f32::NAN));
        for &fill in &self.fills {
            for number in &mut stored {
                *number = if sign.apply((*number).into()) == fill { missing } else { *number };
            }
        }
        let within = |value: f64, [least, most]: [f64; 2]| (least <= value) & (value <= most);
        let unpack = |number: T| {
            let number = sign.apply(number.into());
            let value = number * self.scale + self.offset;
            if within(number, self.valid_stored) & within(value, self.valid_scaled) {
                value as f32
            } else {
                f32::NAN
            }
        };
        stored.into_iter().map(unpack).collect()
    }
}

/// ODIM's as converters keep it or, of a reflectivity's two fill values, the one nearer to zero.
fn no_echo_code(attributes: &Attributes) -> Option<f64> {
    let mut fills = [attributes.numbers("missing_value"), attributes.numbers("_FillValue")].concat();
    fills.retain(|fill| fill.is_finite());
    fills.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let differ = fills.first() != fills.last() && is_in_dbz(attributes.text("units"));
    attributes.number("_Undetect").filter(|code| code.is_finite()).or_else(|| differ.then(|| fills[0]))
}

/// `_Unsigned` says that a type with the other sign stands in for the one that is meant.
#[derive(Clone, Copy)]
struct Sign {
    /// What is added to the numbers below `border`, and to the others.
    shifts: [f64; 2],
    border: f64,
}

impl Sign {
    fn new(attributes: &Attributes, kind: Kind) -> Self {
        let span = if let Kind::Integer { bits } = kind { 2f64.powi(bits.into()) } else { 0.0 };
        match attributes.text("_Unsigned").to_ascii_lowercase().as_str() {
            "true" => Self { shifts: [span, 0.0], border: 0.0 },
            "false" => Self { shifts: [0.0, -span], border: span / 2.0 },
            _ => Self { shifts: [0.0; 2], border: 0.0 },
        }
    }

    fn apply(self, number: f64) -> f64 {
        number + if number < self.border { self.shifts[0] } else { self.shifts[1] }
    }
}
