//! What a coordinate variable measures (CF 4, and the habits of common writers).

use std::sync::Arc;

use super::{
    calendar::{Duration, counts_from_a_date},
    survey::Survey,
    units,
};
use crate::container::Variable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Longitude,
    Latitude,
    /// On a projection's plane, or about a rotated pole.
    X,
    Y,
    Vertical,
    Time,
    /// When the forecast started.
    Run,
    /// How long it has run.
    Lead,
    Member,
}

impl Role {
    pub fn of(variable: &Variable) -> Option<Self> {
        let name = variable.name.to_lowercase();
        Self::by_standard_name(variable)
            .or_else(|| Self::by_attributes(variable, &name))
            .or_else(|| Self::by_name(&name))
            .filter(|role| match role {
                Self::Member => true,
                Self::Lead if Duration::of(variable.units()).is_none() => {
                    variable.is_numeric()
                        && variable.dimensions.len() < 2
                        && units::factor(variable.units(), "1").is_some()
                }
                _ => variable.is_numeric(),
            })
    }

    fn by_standard_name(variable: &Variable) -> Option<Self> {
        Some(match variable.standard_name() {
            "longitude" => Self::Longitude,
            "latitude" => Self::Latitude,
            "grid_longitude" | "projection_x_coordinate" => Self::X,
            "grid_latitude" | "projection_y_coordinate" => Self::Y,
            "forecast_reference_time" => Self::Run,
            "forecast_period" if !counts_from_a_date(variable.units()) => Self::Lead,
            "realization" => Self::Member,
            "air_pressure" | "altitude" | "height" | "model_level_number" => Self::Vertical,
            name if name.starts_with("atmosphere_") && name.ends_with("_coordinate") => Self::Vertical,
            _ => return None,
        })
    }

    fn by_attributes(variable: &Variable, name: &str) -> Option<Self> {
        let (attributes, units) = (&variable.attributes, variable.units().to_lowercase());
        let axis = attributes.first_text(&["_CoordinateAxisType", "axis", "cartesian_axis"]).unwrap_or("");
        if counts_from_a_date(&units) {
            let is_run = axis == "RunTime" || Self::by_name(name) == Some(Self::Run);
            return Some(if is_run { Self::Run } else { Self::Time });
        }
        if Duration::of(&units).is_some() {
            let hints_at_lead = matches!(name, "tau" | "ft" | "ftime" | "fh" | "l")
                || ["lead", "fcst", "forecast", "horizon"].iter().any(|word| name.contains(word));
            // xarray marks durations with their type.
            let is_axis = variable.axis_of(&variable.name).is_some()
                && (hints_at_lead || attributes.text("dtype").starts_with("timedelta"));
            let long_name = attributes.text("long_name").to_lowercase().replace('_', " ");
            let is_described =
                ["lead time", "forecast period", "forecast time", "forecast hour", "forecast step"]
                    .iter()
                    .any(|words| long_name.contains(words));
            let is_named = matches!(Self::by_name(name), Some(Self::Time | Self::Lead));
            return (is_named || is_axis || is_described && variable.dimensions.len() < 2)
                .then_some(Self::Lead);
        }
        let compass = units.strip_prefix("degree").map(|rest| rest.trim_start_matches(['s', '_', ' ']));
        match (compass, axis) {
            (Some("east" | "e"), _) | (_, "Lon") => Some(Self::Longitude),
            (Some("north" | "n"), _) | (_, "Lat") => Some(Self::Latitude),
            (_, "X" | "GeoX") => Self::by_name(name).or(Some(Self::X)),
            (_, "Y" | "GeoY") => Self::by_name(name).or(Some(Self::Y)),
            (_, "E" | "Ensemble") => Some(Self::Member),
            (_, "Z" | "GeoZ" | "Pressure" | "Height") => Some(Self::Vertical),
            _ => (attributes.first_text(&["positive", "formula_terms"]).is_some()
                || units::factor(&units, "Pa").is_some())
            .then_some(Self::Vertical),
        }
    }

    /// For a lower-case name, also of a dimension that has no coordinate.
    pub fn by_name(name: &str) -> Option<Self> {
        // Grids are told apart by a number or by their spacing: `lat_0`, `lat_0p25`.
        let is_suffix = |c: char| c.is_ascii_digit() || c == '_';
        let bare = name.trim_end_matches(is_suffix);
        let spaced = bare.strip_suffix('p').filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
        Some(match spaced.map_or(bare, |rest| rest.trim_end_matches(is_suffix)) {
            "lon" | "longitude" => Self::Longitude,
            "lat" | "latitude" => Self::Latitude,
            "x" | "rlon" => Self::X,
            "y" | "rlat" => Self::Y,
            "lev" | "level" | "levels" | "plev" | "mlev" | "model_level" | "model_level_number"
            | "hybrid" | "z" | "height" | "alt" | "altitude" | "pressure" | "pressure_level" | "isobaric"
            | "pfull" | "phalf" | "ilev" | "nlev" | "kz" | "nz" | "isobaricinhpa" | "nvertlevels"
            | "nvertlevelsp" => Self::Vertical,
            "time" | "valid_time" | "datetime" => Self::Time,
            "reftime"
            | "ref_time"
            | "reference_time"
            | "forecast_reference_time"
            | "init"
            | "init_time"
            | "initial_time"
            | "forecast_initial_time"
            | "initialization_time"
            | "initialisation_time" => Self::Run,
            "step"
            | "steps"
            | "lead"
            | "lead_time"
            | "leadtime"
            | "lead_subtime"
            | "lead_hour"
            | "lead_hours"
            | "leadtime_hour"
            | "lead_day"
            | "lead_days"
            | "forecast_period"
            | "forecast_step"
            | "forecast_time"
            | "forecast_lead"
            | "forecast_lead_time"
            | "forecast_hour"
            | "forecast_hours"
            | "forecast_day"
            | "forecast_minute"
            | "fcst_hour"
            | "fhour"
            | "fhr"
            | "fxx"
            | "timedelta"
            | "prediction_timedelta" => Self::Lead,
            "number" | "member" | "member_id" | "ens" | "ensemble" | "ensemble_member" | "realization"
            | "sample" => Self::Member,
            _ => return None,
        })
    }
}

/// The coordinates of one variable.
pub struct Coordinates<'a>(Vec<(Role, &'a Arc<Variable>)>);

impl<'a> Coordinates<'a> {
    /// Those of its dimensions come first, then those it names, then those that only fit it.
    pub fn of(survey: &Survey<'a>, variable: &Variable) -> Self {
        let fits = |(_, other): &(Role, &Arc<Variable>)| {
            other.name != variable.name
                && other.dimensions.iter().all(|own| variable.dimensions.contains(own))
        };
        let fitting: Vec<_> = survey.roles.iter().copied().filter(fits).collect();
        let own = variable.dimensions.iter().map(|dimension| dimension.name.as_str());
        let named = own.chain(variable.attributes.text("coordinates").split_whitespace());
        let mut found: Vec<_> =
            named.filter_map(|name| fitting.iter().find(|(_, own)| own.name == name).copied()).collect();
        // Tools often drop the `coordinates` attribute. A scalar level is never guessed so: it may be another
        // variable's. Nor is a step without a unit, which may count anything.
        let is_lacking = |(role, own): &(Role, &Arc<Variable>)| {
            let is_sure = match role {
                Role::Vertical => own.dimensions.len() == 1 && own.attributes.get("formula_terms").is_some(),
                Role::Lead => Duration::of(own.units()).is_some(),
                _ => true,
            };
            let is_known = |(known, other): &(Role, &Arc<Variable>)| {
                known == role && (*role != Role::Time || counts_from_a_date(other.units()))
            };
            is_sure && !found.iter().any(is_known)
        };
        let unnamed: Vec<_> = fitting.into_iter().filter(is_lacking).collect();
        found.extend(unnamed);
        Self(found)
    }

    pub fn with(&self, role: Role) -> impl Iterator<Item = &'a Arc<Variable>> {
        self.0.iter().filter(move |(own, _)| *own == role).map(|(_, variable)| *variable)
    }

    pub fn with_rank(&self, role: Role, rank: usize) -> Option<&'a Arc<Variable>> {
        self.with(role).find(|variable| variable.dimensions.len() == rank)
    }
}
