//! The part of describing a container that no convention changes.

use std::sync::Arc;

use super::{Container, Variable, limits::MAX_STACKS};
use crate::{Error, Quantity, Remark, Source, Stack, VariableInfo};

impl Container {
    /// The stacks of each variable that `is_data`. One that is sound but not understood is skipped.
    pub fn describe(
        &self,
        is_data: impl Fn(&Variable) -> bool,
        mut stacks_of: impl FnMut(&Arc<Variable>) -> Result<Vec<Stack>, Error>,
    ) -> Result<Source, Error> {
        let mut source = Source::default();
        for variable in self.variables.iter().filter(|variable| is_data(variable)) {
            let stacks = match variable.dimensions.iter().find(|own| own.len == 0) {
                Some(empty) => {
                    Err(Error::Unsupported(format!("no values: the dimension {} is empty", empty.name)))
                }
                None => stacks_of(variable),
            };
            match stacks {
                Ok(stacks) => source.stacks.extend(stacks),
                Err(Error::Unsupported(reason) | Error::Ambiguous(reason)) => {
                    source.skipped.push(Remark { reason, name: variable.name.clone() });
                }
                Err(error) => return Err(error),
            }
            if source.stacks.len() > MAX_STACKS {
                return Err(Error::Unsupported(format!(
                    "it has over {MAX_STACKS} fields (variables × times × members), which is the limit; \
                     give a file with fewer variables or times"
                )));
            }
        }
        source.skipped.extend(self.unread.iter().cloned());
        Ok(source)
    }
}

impl Variable {
    pub fn info(&self, quantity: Option<(Quantity, [f64; 2])>) -> VariableInfo {
        let long_name = self.attributes.first_text(&["long_name", "description", "standard_name"]);
        VariableInfo {
            name: self.name.clone(),
            long_name: long_name.unwrap_or(&self.name).into(),
            units: self.units().into(),
            quantity,
            hidden: false,
        }
    }
}

impl VariableInfo {
    /// A variable that a reader puts together, and that `scale` brings into its quantity's unit.
    pub(crate) fn ingredient(name: &str, units: &str, quantity: Quantity, scale: f64) -> Self {
        let quantity = Some((quantity, [scale, 0.0]));
        Self { name: name.into(), long_name: name.into(), units: units.into(), quantity, hidden: true }
    }
}
