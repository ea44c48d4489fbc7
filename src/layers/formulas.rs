//! A formula stands wherever a variable's name does: after `=`, or by its own name.

use std::rc::Rc;

use skybrick_bricks::{Manifest, Variable};
use skybrick_field::{
    Time,
    formula::{Catalogue, Fault, Formula, Operand, named},
};

use super::resolve::Resolver;
use crate::{
    Error,
    data::{Field, derived::Calculation, together},
    error::{Wait, absent},
    scene::{FORMULA, Layer, Scene, conversion},
};

/// With the variable that describes it. That has the times of the first that it reads.
pub fn compile(
    name: &str,
    own: &Manifest,
    other: &dyn Fn(&str) -> Option<Rc<Manifest>>,
) -> Option<Result<(Formula, Variable), Error>> {
    if !name.starts_with('=') && named(name).is_none() {
        return None;
    }
    let find = |name: &str, id: Option<&str>| match id {
        Some(id) => other(id)?.variable(name).ok().cloned(),
        None => own.variable(name).ok().cloned(),
    };
    let operand = |name: &str, id: Option<&str>| {
        let Variable { units, surface, .. } = find(name, id)?;
        let in_si = ["m/s", "K"].into_iter().find_map(|si| Some((si.into(), conversion(&units, si)?)));
        let (units, conversion) = in_si.unwrap_or((units, [1.0, 0.0]));
        Some(Operand { units, conversion, is_flat: surface })
    };
    let first = own.variables.first()?;
    Some(match Formula::compile(name, &Catalogue { axis: first.axis, find: &operand }) {
        Ok(formula) => {
            let inputs = formula.inputs.iter().filter(|(input, _)| input.dataset.is_none());
            let index = inputs
                .filter_map(|(input, _)| find(&input.variable, None))
                .next()
                .map_or(first.index, |it| it.index);
            let variable = Variable {
                name: name.into(),
                long_name: name.trim_start_matches(['=', ' ']).into(),
                units: formula.units.clone(),
                standard_name: None,
                level_type: FORMULA.into(),
                axis: first.axis,
                surface: formula.is_flat,
                index,
                means: None,
            };
            Ok((formula, variable))
        }
        Err(Fault { cause, .. }) if named(name).is_some() => Err(Error::Absent(cause)),
        Err(Fault { at, cause }) => Err(Error::Formula { at, cause }),
    })
}

/// The named formulas that a dataset allows.
#[cfg(target_arch = "wasm32")]
pub fn offered(manifest: &Manifest) -> Vec<Variable> {
    let names = skybrick_field::formula::NAMED
        .iter()
        .map(|row| row.0)
        .filter(|name| manifest.variable(name).is_err());
    names.filter_map(|name| Some(compile(name, manifest, &|_| None)?.ok()?.1)).collect()
}

impl Resolver {
    /// `None` if `name` is no formula.
    pub(super) fn formula(
        &mut self,
        scene: &Scene,
        dataset: usize,
        name: &str,
    ) -> Result<Option<(Formula, Variable)>, Wait> {
        let mut others = Vec::new();
        for id in scene.datasets.keys().filter(|id| name.starts_with('=') && name.contains(id.as_str())) {
            let dataset = self.dataset_of(scene, Some(id))?;
            others.extend(super::fields::if_present(self.cache.manifest(dataset))?.map(|it| (id, it)));
        }
        let other = |id: &str| others.iter().find(|it| it.0 == id).map(|it| it.1.clone());
        Ok(compile(name, &*self.cache.manifest(dataset)?, &other).transpose()?)
    }

    /// Of a formula's variable, for one member of its dataset.
    pub(super) fn calculate(
        &mut self,
        scene: &Scene,
        (dataset, variable): (usize, &Variable),
        time: Time,
        member: usize,
    ) -> Result<Field, Wait> {
        let Some((formula, _)) = self.formula(scene, dataset, &variable.name)? else {
            return self.cache.field(dataset, variable, time, member);
        };
        let path = if formula.needs_section() { scene.path.clone() } else { Vec::new() };
        if formula.needs_section() && path.len() < 2 {
            return absent("the wind along and across a section needs a path of at least two waypoints");
        }
        let axis = Some(variable.axis);
        let inputs = together(formula.inputs.iter().map(|(input, _)| {
            let own = input.dataset.as_ref().map_or(Ok(dataset), |id| self.dataset_of(scene, Some(id)))?;
            let manifest = self.cache.manifest(own)?;
            // A single run goes with every member of an ensemble.
            let member = if manifest.members.len() == 1 { 0 } else { member };
            let time = if input.seconds == 0.0 { time } else { time.after(input.seconds) };
            let field = self.cache.field(own, manifest.variable(&input.variable)?, time, member)?;
            if field.index.levels.sweeps().is_some() {
                return absent(format!(
                    "a formula needs a grid, and {} is on a radar's sweeps",
                    input.variable
                ));
            }
            if field.index.grid.row_lengths.is_some() && formula.margin(true, false) > 0 {
                return absent(format!(
                    "derivatives need full rows, and {} is on a reduced grid",
                    input.variable
                ));
            }
            self.put_on(scene, &Layer { member: Some(member), ..Layer::default() }, field, axis)
        }))?;
        let run = inputs.iter().find(|field| field.dataset == dataset).and_then(|field| field.run);
        let relation = inputs.iter().find_map(|field| field.relation);
        let made = self.cache.derived.calculated(Calculation { formula, inputs, path });
        Ok(Field { dataset, time, run, relation, ..made })
    }
}
