//! Levels of which a file gives only the numbers.

use super::{
    hybrid::Formula,
    role::Role,
    units,
    vertical::{Vertical, VerticalDimension, is_model_level, label},
};
use crate::{
    Error, Quantity,
    container::{Dimension, Variable, remedy},
};

/// The most levels that ECMWF's models had before the 137.
const LARGEST_OLDER_ECMWF_MODEL: f64 = 91.0;

impl VerticalDimension<'_> {
    /// Whether the file gives each point's pressure or height on this dimension.
    pub fn has_placing_field(&self) -> bool {
        let is_on_levels =
            |own: &Variable| self.dimension.is_some_and(|levels| own.dimensions.contains(levels));
        self.survey.placing.iter().any(|(_, own)| is_on_levels(own))
    }

    /// Levels that only a 3-D pressure or height can place, which may be in another file.
    pub fn numbered(&self) -> Result<Vertical, Error> {
        let name = self.name();
        let Some(&coordinate) = self.coordinates.first() else {
            if self.has_placing_field() || self.dimension.is_some_and(is_vertical) {
                return Ok(Vertical::counted(self.model_level_type(), self.count()));
            }
            return Err(super::unknown_dimension(name));
        };
        let numbers = coordinate.coordinates()?;
        if self.has_placing_field() {
            return Ok(Vertical::numbered(self.model_level_type(), numbers));
        }
        let unit = coordinate.units();
        let are_counts = numbers.iter().all(|number| number.fract() == 0.0)
            && ["Pa", "K", "PVU"].iter().all(|to| units::factor(unit, to).is_none());
        if is_model_level(coordinate) {
            if !are_counts {
                return Err(Error::Unsupported(format!(
                    "the hybrid levels of {name} lack their coefficients, and the file has no 3-D pressure; \
                     `ncks -A -v A,B SOURCE FILE` copies the coefficients A and B in"
                )));
            }
            let formula = Formula { container: self.survey.container, coordinate };
            if self.is_l137(&numbers)?
                && let Some(levels) = formula.l137_levels()?
            {
                return Ok(Vertical::new("hybrid", levels));
            }
        } else if unit.is_empty() && looks_like_pressure(&numbers) {
            return Err(Error::Ambiguous(format!(
                "{name} has no units, and may hold heights or pressures; \
                 set its units, as to hPa; {}",
                remedy::set_attribute(name, "units", "hPa")
            )));
        } else if !are_counts {
            return Err(Error::Unsupported(format!(
                "the levels of {name} are of a kind that only a 3-D pressure or height in the same file can place"
            )));
        }
        Ok(Vertical::numbered(self.model_level_type(), numbers))
    }

    /// ICON and COSMO give heights on the half levels around the full ones, and number their dimensions
    /// anew in each file. These get the names that they have in GRIB, by which they are joined.
    fn model_level_type(&self) -> &str {
        let count = self.count();
        let has_length =
            |own: &Variable, len| own.dimensions.iter().any(|along| along.len == len && is_vertical(along));
        let has_heights = |len| {
            self.survey
                .placing
                .iter()
                .any(|(quantity, own)| *quantity == Quantity::Height && has_length(own, len))
        };
        let has_levels = |len| self.survey.container.variables.iter().any(|own| has_length(own, len));
        let general = self.coordinates.first().filter(|own| label(own).contains("generalized height"));
        if general.is_some_and(|own| own.attributes.get("bounds").is_some()) || has_heights(count + 1) {
            "generalVerticalLayer"
        } else if general.is_some() || has_heights(count) && has_levels(count - 1) {
            "generalVertical"
        } else {
            self.name()
        }
    }

    fn is_l137(&self, numbers: &[f64]) -> Result<bool, Error> {
        let global = &self.survey.container.attributes;
        let is_ecmwf = global.text("history").contains("grib_to_netcdf")
            || global.text("GRIB_centre") == "ecmf"
            || ["ECMWF", "European Centre"].iter().any(|name| global.text("institution").contains(name));
        let highest = numbers.iter().copied().fold(0.0, f64::max);
        match self.data.attributes.number("GRIB_NV") {
            Some(coefficient_count) => Ok(coefficient_count == 2.0 * 138.0),
            None if !is_ecmwf => Ok(highest == 137.0),
            None if highest > LARGEST_OLDER_ECMWF_MODEL => Ok(true),
            None => Err(Error::Ambiguous(format!(
                "ECMWF model levels without coefficients, and none beyond 91 to tell which model; \
                 for the 137 levels of ERA5, set GRIB_NV of every variable to 276; {}",
                remedy::set_attribute("", "GRIB_NV", "276")
            ))),
        }
    }
}

fn is_vertical(dimension: &Dimension) -> bool {
    Role::by_name(&dimension.name.to_lowercase()) == Some(Role::Vertical)
}

/// Level numbers count in small steps; pressures in hPa or Pa reach far beyond their count.
fn looks_like_pressure(numbers: &[f64]) -> bool {
    numbers.iter().any(|&number| number > 200.0 && number > 2.0 * numbers.len() as f64)
}
