//! How charts show each quantity, and which quantity a variable is.
//!
//! Only fields that the converter understands have a standard name. Others are known by their names in
//! the file, and then only if their unit fits, since one model's `z` is another's height.

mod formulas;
mod table;

use serde::Serialize;
use skybrick_bricks::Variable;

use self::table::TABLE;
use super::{Layer, ShownUnit, Units, conversion, units::has_choice};

/// The level type of a variable that stands for a formula.
pub const FORMULA: &str = "formula";

/// The headings of a menu of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Radar,
    Wind,
    Temperature,
    Moisture,
    Precipitation,
    Pressure,
    Dynamics,
    Aviation,
    Fluxes,
    Other,
}

/// One row of the table. Its numbers are in `unit`.
#[derive(Debug)]
pub struct Convention {
    /// Its standard name, where it has one.
    pub id: &'static str,
    /// It replaces the long name of a variable that is known by `id` or `names`.
    name: Option<&'static str>,
    pub group: Group,
    /// What files call it, apart by spaces.
    names: &'static str,
    /// Parts of a name or a long name that tell it, in lower case.
    words: &'static [&'static str],
    /// The one that is shown, unless it is a speed or a temperature: those are the scene's to choose.
    unit: &'static str,
    /// Other units, each with its size in `unit`. Speeds and temperatures need none.
    from: &'static [(&'static str, f64)],
    /// Whether the scene's `units` leave it alone.
    is_unit_fixed: bool,
    pub palette: Option<&'static str>,
    /// Whether its sign is a direction, so that both sides of zero matter.
    pub is_signed: bool,
    /// From one contour to the next.
    interval: Option<f64>,
    isovalue: Option<f64>,
    /// For the palette, where rare extremes would leave all else pale.
    pub range: Option<[f64; 2]>,
    /// A slice is clear below this. It is for files that have `unit`.
    pub least: Option<f64>,
    /// A volume's curve, where values mean the same everywhere. It is for files that have `unit`.
    pub opacity: Option<&'static [[f64; 2]]>,
}

/// Of a variable that the table lacks.
const UNKNOWN: Convention = Convention {
    id: "",
    name: None,
    group: Group::Other,
    names: "",
    words: &[],
    unit: "",
    from: &[],
    is_unit_fixed: false,
    palette: None,
    is_signed: false,
    interval: None,
    isovalue: None,
    range: None,
    least: None,
    opacity: None,
};

impl Convention {
    pub fn of(variable: &Variable) -> &'static Self {
        let text = format!("{} {}", variable.name, variable.long_name).to_lowercase().replace('_', " ");
        let is_described = |row: &&Self| {
            row.words.iter().any(|words| text.contains(words)) && row.conversion(&variable.units).is_some()
        };
        Self::by_name(variable).or_else(|| TABLE.iter().find(is_described)).unwrap_or(&UNKNOWN)
    }

    /// A probability, a spread or a difference has values that its variable's conventions would not suit.
    pub fn of_layer(layer: &Layer, variable: &Variable) -> &'static Self {
        if layer.is_probability() || layer.is_difference() { &UNKNOWN } else { Self::of(variable) }
    }

    fn by_name(variable: &Variable) -> Option<&'static Self> {
        if variable.level_type == FORMULA {
            return formulas::of(variable);
        }
        let name = variable.name.split('@').next()?;
        let is_listed = |row: &&Self| {
            row.names.split_whitespace().any(|known| known.eq_ignore_ascii_case(name))
                && row.conversion(&variable.units).is_some()
        };
        Self::with_id(variable.standard_name.as_deref().unwrap_or(name))
            .or_else(|| TABLE.iter().find(is_listed))
    }

    pub fn with_id(id: &str) -> Option<&'static Self> {
        TABLE.iter().find(|row| row.id == id)
    }

    /// The id that it is translated by, and its English. Words alone do not say enough to rename it.
    pub fn name_of(variable: &Variable) -> (&str, &str) {
        let own: &str = if variable.long_name.is_empty() { &variable.name } else { &variable.long_name };
        Self::by_name(variable).map_or(("", own), |row| (row.id, row.name.unwrap_or(own)))
    }

    /// Whether files may add it up from one time to the next.
    pub fn is_total(&self) -> bool {
        self.group == Group::Precipitation && self.unit == "mm"
    }

    pub fn is_reflectivity(&self) -> bool {
        self.unit == "dBZ"
    }

    /// Whether its charts have highs and lows.
    pub fn has_centres(&self) -> bool {
        ["sea_level_pressure", "geopotential_height", "geopotential"].contains(&self.id)
    }

    /// From the unit `own` to the customary one.
    pub fn conversion(&self, own: &str) -> Option<ShownUnit> {
        let listed = || self.from.iter().find(|(unit, _)| conversion(own, unit) == Some([1.0, 0.0]));
        let [scale, offset] = conversion(own, self.unit).or_else(|| Some([listed()?.1, 0.0]))?;
        Some(ShownUnit { name: self.unit.into(), scale, offset })
    }

    /// If values are shown in the customary unit, in which it is round.
    pub fn interval(&self, shown: &ShownUnit) -> Option<f64> {
        self.interval.filter(|_| shown.name == self.unit)
    }

    /// In the unit `own`.
    pub fn isovalue(&self, own: &str) -> Option<f64> {
        Some(self.conversion(own).unwrap_or_default().short_own(self.isovalue?))
    }
}

impl Units {
    /// The unit that was chosen, else the customary one, else the file's.
    pub fn of_variable(self, variable: &Variable) -> ShownUnit {
        let (convention, own) = (Convention::of(variable), &variable.units);
        let chosen = self.chosen(own).filter(|_| !convention.is_unit_fixed);
        let customary = || convention.conversion(own).filter(|unit| !has_choice(&unit.name));
        let spelled = if conversion(own, "m/s") == Some([1.0, 0.0]) { "m/s" } else { own };
        chosen.or_else(customary).unwrap_or_else(|| ShownUnit::unconverted(spelled))
    }

    /// For what a layer makes of its variable. A difference or a spread has no offset.
    pub fn of_layer(self, layer: &Layer, variable: &Variable) -> ShownUnit {
        match self.of_variable(variable) {
            _ if layer.is_probability() => ShownUnit::unconverted("%"),
            unit if layer.is_difference() => ShownUnit { offset: 0.0, ..unit },
            unit => unit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{formulas::FORMULAS, *};
    use crate::scene::Palette;

    #[test]
    fn each_row_has_its_own_id_and_a_palette_that_exists() {
        for row in TABLE.iter().chain(FORMULAS) {
            assert_eq!(
                TABLE.iter().chain(FORMULAS).filter(|other| other.id == row.id).count(),
                1,
                "{}",
                row.id
            );
            assert!(row.palette.is_none_or(|name| Palette::named(name).is_some()), "{}", row.id);
        }
    }
}
