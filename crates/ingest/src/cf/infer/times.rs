//! Times and lead times that have no units, and a start that is only an attribute.

use super::{Finding, says};
use crate::{
    Remark,
    cf::{
        calendar::{Instants, counts_from_a_date},
        role::Role,
    },
    container::{Container, Variable},
};

const MINUTE_NS: f64 = 6e10;
/// From 1973 to 2160. No other unit gives such numbers.
const DATES_NS: std::ops::Range<f64> = 1e17..6e18;

pub fn find(container: &Container) -> Vec<Finding> {
    let unit_of = |variable: &Variable| {
        let role = Role::of(variable).filter(|role| matches!(role, Role::Time | Role::Run | Role::Lead))?;
        let name = variable.name.to_lowercase();
        if role == Role::Lead {
            let units = [("hours", &["hour", "hr", "fxx"][..]), ("days", &["day"]), ("minutes", &["minute"])];
            if let Some((unit, _)) = units.iter().find(|(_, words)| says(&name, words)) {
                return Some(Finding::units(variable, unit, "by its name"));
            }
        }
        // NumPy's times as bare integers, which Earth2Studio wrote while Zarr 3 had no such types.
        let values = variable.coordinates().ok()?;
        let are_spans = values.iter().all(|own| own % MINUTE_NS == 0.0 && own.abs() < DATES_NS.start)
            && values.iter().any(|&own| own != 0.0);
        let unit = match role {
            Role::Time | Role::Lead if are_spans => "nanoseconds",
            Role::Time | Role::Run if values.iter().all(|own| DATES_NS.contains(own)) => {
                "nanoseconds since 1970-01-01"
            }
            _ => return None,
        };
        Some(Finding::units(variable, unit, "by its values"))
    };
    let unitless =
        container.variables.iter().filter(|own| own.units().is_empty() && own.dimensions.len() < 3);
    unitless.filter_map(|own| unit_of(own)).collect()
}

/// For a file that has lead times and no date.
pub fn add_start(container: &mut Container) -> Option<Remark> {
    let mut variables = container.variables.iter();
    if variables.clone().any(|own| counts_from_a_date(own.units()))
        || !variables.any(|own| Role::of(own) == Some(Role::Lead))
    {
        return None;
    }
    let names = container.attributes.0.iter().map(|(name, _)| name);
    let start = names
        .filter(|name| Role::by_name(&name.to_lowercase()) == Some(Role::Run))
        .map(|name| {
            Variable::scalar(name, 0.0, &format!("seconds since {}", container.attributes.text(name)))
        })
        .find(|start| container.variable(&start.name).is_none() && Instants::read(start).is_ok())?;
    let reason = format!("from the attribute {}", start.name);
    container.variables.push(start);
    Some(Remark { name: "the start of the forecast".into(), reason })
}
