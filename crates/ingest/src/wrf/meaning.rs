//! What the variables of a WRF file measure.
//!
//! The Registry fixes their names, but archives and scripts add the base state to `P` and `T` under
//! the same names and descriptions. So only the values tell a perturbation from the whole.

use std::{collections::HashMap, sync::Arc};

use super::{GRAVITY, HEIGHTS, ISOBARIC};
use crate::{
    Quantity::{self, *},
    Remark,
    c_grid::{Dimensions, Snapshot, Staggered},
    cf::units,
    container::{Container, Variable},
};

/// `T` and `THM` count from this.
pub const BASE_POTENTIAL_TEMPERATURE_K: f64 = 300.0;
/// No perturbation exceeds these all over a level, or anywhere in the troposphere.
const MOST_PERTURBATION_PA: f64 = 10_000.0;
const MOST_PERTURBATION_K: f64 = 200.0;
/// Above this level, potential temperature may exceed its base by that much.
const STRATOSPHERE_PA: f64 = 10_000.0;

/// A quantity, its unit, and its names in lower case: the Registry's, then those of archives and of wrf-python.
const ON_LEVELS: &[(Quantity, &str, &str)] = &[
    (GridXWind, "m/s", "u u_2 u_pl u_zl ua"),
    (GridYWind, "m/s", "v v_2 v_pl v_zl va"),
    (WindSpeed, "m/s", "s_pl s_zl"),
    (MixingRatio, "1", "qvapor q_pl q_zl"),
    (Reflectivity, "dBZ", "refl_10cm dbz"),
    (Temperature, "K", "t_pl t_zl temperature tk temp"),
    (PotentialTemperature, "K", "potential_t theta"),
    (DewPoint, "K", "td_pl td_zl td"),
    (RelativeHumidity, "%", "rh_pl rh_zl rh"),
    (GeopotentialHeight, "m", "ght_pl ght_zl"),
    (Pressure, "Pa", "p_zl"),
];
const ON_GROUND: &[(Quantity, &str, &str)] =
    &[(SurfacePressure, "Pa", "psfc"), (Orography, "m", "hgt hgt_m")];

type Measured = (Quantity, [f64; 2]);

pub struct Meanings {
    /// Of the variables whose values had to be looked at, by name.
    examined: HashMap<String, Measured>,
    /// `P` is a perturbation, if it is there.
    pub is_pressure_split: bool,
    pub inferred: Vec<Remark>,
}

/// A variable on the model's levels.
struct Volume<'a> {
    variable: &'a Variable,
    field: Staggered,
    first: &'a Snapshot,
    /// In lower case.
    description: String,
}

impl Volume<'_> {
    fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.description.contains(word))
    }

    /// The least and the greatest value of a level. A level that cannot be read fails when it is converted.
    fn range(&self, level: usize) -> Option<[f64; 2]> {
        let values =
            (level < self.field.level_count()).then(|| self.field.level(self.first, level).ok())??;
        let present = values.into_iter().filter(|value| value.is_finite()).map(|value| [f64::from(value); 2]);
        present.reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
    }

    fn as_whole_pressure(&self) -> Option<Measured> {
        let is_p = self.variable.name == "P";
        let scale =
            units::factor(if is_p { unit_or(self.variable, "Pa") } else { self.variable.units() }, "Pa")?;
        if self.variable.name == "PB" || !is_p && self.says(&["base", "pert", "dry"]) {
            return None;
        }
        let [least, most] = self.range(0)?;
        let floor = if self.says(&["total"]) && !self.says(&["pert"]) { 0.0 } else { MOST_PERTURBATION_PA };
        (least * scale > floor && self.range(1).is_none_or(|[_, above]| above < most))
            .then_some((Pressure, [scale, 0.0]))
    }

    fn as_height(&self) -> Option<Measured> {
        let name = self.variable.name.to_lowercase();
        let is_height = matches!(&*name, "z" | "height" | "geoheight" | "geopt")
            || self.says(&["height", "geopotential"]);
        if !is_height || name.contains("agl") || self.says(&["base", "pert", "agl", "ground", "initial"]) {
            return None;
        }
        let unit = self.variable.units().trim_end_matches(" MSL");
        let scale = units::factor(unit, "m").or_else(|| Some(units::factor(unit, "m2 s-2")? / GRAVITY))?;
        (self.range(1)?[0] > self.range(0)?[0]).then_some((GeopotentialHeight, [scale, 0.0]))
    }
}

impl Meanings {
    pub fn of(container: &Container, names: Dimensions, first: Option<&Snapshot>) -> Self {
        let volume = |variable| {
            let field = Staggered::new(container, names, variable).ok()?;
            let levels = &*field.level_dimension()?.name;
            let said = ["description", "long_name", "standard_name"]
                .map(|key| Arc::as_ref(variable).attributes.text(key));
            let description = said.join(" ").to_lowercase();
            (levels != ISOBARIC && levels != HEIGHTS).then_some(Volume {
                variable,
                field,
                first: first?,
                description,
            })
        };
        let volumes: Vec<Volume> =
            container.variables.iter().filter(|own| own.is_numeric()).filter_map(volume).collect();
        let mut meanings = Self { examined: HashMap::new(), is_pressure_split: true, inferred: Vec::new() };
        meanings.find_pressure(&volumes);
        meanings.find_height(&volumes);
        meanings.examine_temperature(&volumes, container.attributes.number("USE_THETA_M"));
        meanings
    }

    pub fn measured(&self, variable: &Variable, has_levels: bool) -> Option<Measured> {
        let name = variable.name.to_lowercase();
        let table = if has_levels { ON_LEVELS } else { ON_GROUND };
        let by_name = || {
            let &(quantity, unit, _) =
                table.iter().find(|(.., names)| names.split(' ').any(|own| own == name))?;
            let given = unit_or(variable, unit);
            Some((
                quantity,
                if given.eq_ignore_ascii_case(unit) { [1.0, 0.0] } else { units::conversion(given, unit)? },
            ))
        };
        self.examined.get(&variable.name).copied().or_else(by_name)
    }

    fn note(&mut self, name: &str, reason: String) {
        self.inferred.push(Remark { name: name.into(), reason });
    }

    fn find_pressure(&mut self, volumes: &[Volume]) {
        let own = named(volumes, "P").and_then(|own| Some((own, own.as_whole_pressure()?)));
        self.is_pressure_split = own.is_none();
        let has_parts = named(volumes, "P").and(named(volumes, "PB")).is_some();
        let other = || {
            let others = volumes.iter().filter(|own| !has_parts && own.variable.name != "P");
            let whole = others.filter_map(|own| Some((own, own.as_whole_pressure()?)));
            whole.min_by_key(|(own, _)| own.variable.name == "P_HYD")
        };
        if let Some((Volume { variable, .. }, measured)) = own.or_else(other) {
            self.examined.insert(variable.name.clone(), measured);
            self.note(
                "the pressure",
                format!("{}, which by its unit and values is the whole of it", variable.name),
            );
        } else if !has_parts && named(volumes, "P").is_some() {
            let reason = "by its values only a perturbation, which places no level without PB in the same file; \
                          `ncks -A -v PB WRFOUT FILE` copies that in";
            self.note("the meaning of P", reason.into());
        }
    }

    fn find_height(&mut self, volumes: &[Volume]) {
        if named(volumes, "PH").or(named(volumes, "PH_2")).and(named(volumes, "PHB")).is_none()
            && let Some((name, measured)) =
                volumes.iter().find_map(|own| Some((&own.variable.name, own.as_height()?)))
        {
            self.examined.insert(name.clone(), measured);
            self.note(
                "the height",
                format!("{name}, by its unit and values, and taken to be above sea level"),
            );
        }
    }

    /// Since version 4, the model's own variable is `THM`, which may be moist, and `T` is always dry.
    fn examine_temperature(&mut self, volumes: &[Volume], use_theta_m: Option<f64>) {
        let dry = ["T", "T_2", "THM", "THM_2"]
            .into_iter()
            .filter(|name| !name.starts_with("THM") || use_theta_m == Some(0.0));
        let Some(own) = dry.filter_map(|name| named(volumes, name)).next() else { return };
        let name = &own.variable.name;
        let is_perturbation = own.description.trim().is_empty() || own.says(&["pert", "t0", "300"]);
        let is_aloft = || {
            named(volumes, "PB")
                .and_then(|base| base.range(0))
                .is_some_and(|[_, most]| most < STRATOSPHERE_PA)
        };
        let is_large = own.range(0).is_some_and(|[_, most]| most > MOST_PERTURBATION_K);
        let conversion = units::conversion(unit_or(own.variable, "K"), "K");
        let measured = if conversion == Some([1.0, 0.0]) && (!is_large || is_perturbation && is_aloft()) {
            Some((PotentialTemperature, [1.0, BASE_POTENTIAL_TEMPERATURE_K]))
        } else {
            let quantity = if own.says(&["potential", "theta"]) { PotentialTemperature } else { Temperature };
            let measured = conversion.filter(|_| !is_perturbation).map(|conversion| (quantity, conversion));
            let what = match measured {
                Some(_) => "is taken for what its description says",
                None => "nothing is derived from it",
            };
            self.note(
                &format!("the meaning of {name}"),
                format!("by its unit or values not potential temperature less 300 K, so {what}"),
            );
            measured
        };
        self.examined.extend(measured.map(|measured| (name.clone(), measured)));
    }
}

fn named<'a>(volumes: &'a [Volume<'a>], name: &str) -> Option<&'a Volume<'a>> {
    volumes.iter().find(|own| own.variable.name == name)
}

/// Tools may strip the attributes.
fn unit_or<'a>(variable: &'a Variable, usual: &'a str) -> &'a str {
    Some(variable.units()).filter(|own| !own.is_empty()).unwrap_or(usual)
}
