//! Writes in what a file leaves unsaid, where names, units, shapes and values leave no doubt.
//!
//! Each step finds attributes as CF would have them, so the reader needs to know of none of this.

mod cells;
mod coefficients;
mod fields;
mod flattened;
mod layers;
mod mpas;
mod placing;
mod pressure_levels;
mod times;
mod units;

use std::collections::HashMap;

use crate::{
    Remark,
    container::{Container, Variable},
};

/// An attribute that a variable should have had.
struct Finding {
    variable: String,
    attribute: &'static str,
    value: String,
    remark: Remark,
}

impl Finding {
    fn units(variable: &Variable, units: &str, evidence: &str) -> Self {
        let remark =
            Remark { name: format!("the unit of {}", variable.name), reason: format!("{units}, {evidence}") };
        Self { variable: variable.name.clone(), attribute: "units", value: units.into(), remark }
    }

    fn standard_name(variable: &Variable, standard_name: &str, reason: &str) -> Self {
        let remark = Remark { name: format!("the meaning of {}", variable.name), reason: reason.into() };
        Self {
            variable: variable.name.clone(),
            attribute: "standard_name",
            value: standard_name.into(),
            remark,
        }
    }
}

/// A variable that cannot be read is left as it is, for the reader to name the fault.
pub fn complete(container: &Container) -> (Container, Vec<Remark>) {
    let (mut container, mut inferred) = (container.clone(), Vec::new());
    mpas::describe(&mut container);
    inferred.extend(times::add_start(&mut container));
    inferred.extend(flattened::fold(&mut container));
    cells::make_row(&mut container);
    inferred.extend(layers::add_volumes(&mut container));
    // Each builds on those before.
    for step in [times::find, pressure_levels::find, coefficients::find, units::find, placing::find] {
        let mut found: HashMap<String, Finding> =
            step(&container).into_iter().map(|own| (own.variable.clone(), own)).collect();
        for variable in &mut container.variables {
            if let Some(Finding { attribute, value, remark, .. }) = found.remove(&variable.name) {
                *variable = variable.with_text(attribute, &value);
                inferred.push(remark);
            }
        }
    }
    (container, inferred)
}

/// Any of `words` is in `text`.
fn says(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

fn is_described(variable: &Variable) -> bool {
    variable.attributes.first_text(&["long_name", "description", "standard_name"]).is_some()
}

/// Of several candidates, none is taken.
fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}
