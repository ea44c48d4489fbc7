//! NOAA's Multi-Radar Multi-Sensor mosaics, which have a discipline of their own, and flag points
//! with special values in place of a bitmap. The codes are those of NSSL's MRMS GRIB2 tables.

use skybrick_field::Plane;

use super::parameter::Keys;
use crate::{Quantity, VariableInfo};

const DISCIPLINE: u8 = 209;
const THREE_DIMENSIONAL: u8 = 9;
const COMPOSITES: u8 = 10;
pub const NO_ECHO: f32 = -99.0;
/// By their category and number.
const PRODUCTS: [([u8; 2], &str, Quantity); 5] = [
    ([THREE_DIMENSIONAL, 0], "MergedReflectivityQC", Quantity::Reflectivity),
    ([THREE_DIMENSIONAL, 1], "MergedReflectivity", Quantity::Reflectivity),
    ([THREE_DIMENSIONAL, 3], "MergedRhoHV", Quantity::CorrelationCoefficient),
    ([THREE_DIMENSIONAL, 4], "MergedZdr", Quantity::DifferentialReflectivity),
    ([COMPOSITES, 0], "MergedReflectivityQCComposite", Quantity::Reflectivity),
];

pub fn is_mosaic(keys: &Keys) -> bool {
    keys.edition == 2 && keys.code[0] == DISCIPLINE
}

/// The other products state a height too, which means nothing.
pub fn is_on_levels(keys: &Keys) -> bool {
    keys.code[1] == THREE_DIMENSIONAL
}

/// `None` for a product whose flags are not known.
pub fn variable(keys: &Keys) -> Option<VariableInfo> {
    let (_, name, quantity) = PRODUCTS.into_iter().find(|(code, ..)| keys.code[1..] == *code)?;
    Some(VariableInfo { name: name.into(), ..quantity.standard()?.into() })
}

pub fn is_product(name: &str) -> bool {
    PRODUCTS.iter().any(|(_, own, _)| *own == name)
}

pub fn mark_flags(values: &mut [f32]) {
    for value in values {
        // Unpacking may leave a flag off by a rounding.
        if (*value - NO_ECHO).abs() < 0.25 {
            *value = Plane::NO_ECHO;
        } else if *value < NO_ECHO {
            // No coverage, which is -999.
            *value = f32::NAN;
        }
    }
}
