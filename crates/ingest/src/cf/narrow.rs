//! Takes the wanted times of a store on a host before its stacks are made, since it may have
//! millions, and each chunk costs a request. A [`Selection`] still decides afterwards; this only leaves
//! out what it surely drops.

use std::sync::Arc;

use skybrick_field::Time;

use super::{
    calendar::{Instants, counts_from_a_date},
    role::Role,
};
use crate::{
    Error, Remark,
    assemble::{Selection, Span},
    container::{Container, Dimension, Variable, element_count, limits::MAX_STACKS},
};

/// A dimension of dates.
pub struct Axis<'a> {
    pub dimension: &'a Dimension,
    instants: Instants,
    /// They are the starts of forecasts, and not valid times.
    is_start: bool,
}

impl<'a> Axis<'a> {
    /// The longest one, unless there is any doubt of what its dates are.
    pub fn of(container: &'a Container) -> Result<Option<Self>, Error> {
        let with = |role| container.variables.iter().filter(move |own| Role::of(own) == Some(role));
        let is_axis = |own: &&Arc<Variable>| {
            own.dimensions.len() == 1 && own.axis_of(&own.name).is_some() && counts_from_a_date(own.units())
        };
        let axes = with(Role::Time).chain(with(Role::Run)).filter(is_axis);
        let Some(axis) = axes.max_by_key(|own| own.dimensions[0].len) else { return Ok(None) };
        let is_along = |own: &Variable| own.axis_of(&axis.name).is_some();
        let is_apart =
            |lead: &Arc<Variable>| !is_along(lead) && lead.dimensions.iter().any(|own| own.len > 1);
        let is_start = Role::of(axis) == Some(Role::Run)
            || with(Role::Run).next().is_none() && with(Role::Lead).any(is_apart);
        let is_rival = |own: &Arc<Variable>| {
            is_along(own) && own.name != axis.name && own.name != axis.attributes.text("bounds")
        };
        let is_valid = with(Role::Lead).next().is_none() && !with(Role::Time).any(is_rival);
        let has_text = container.variables.iter().any(|own| is_along(own) && !own.is_numeric());
        if !(is_start || is_valid) || has_text || axis.dimensions[0].len == 0 {
            return Ok(None);
        }
        match Instants::read(axis) {
            Ok(instants) => Ok(Some(Self { dimension: &axis.dimensions[0], instants, is_start })),
            // The reader names that fault for each variable.
            Err(Error::Unsupported(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Of the dates within any of `spans`, each of which is a first and a last.
    pub fn indices(&self, spans: &[[Time; 2]]) -> Vec<usize> {
        let Instants { calendar, seconds } = &self.instants;
        let spans = Vec::from_iter(spans.iter().map(|span| span.map(|time| calendar.seconds(time))));
        let is_within = |at: f64| spans.iter().any(|&[first, last]| (first..=last).contains(&at));
        (0..seconds.len()).filter(|&at| is_within(seconds[at].round())).collect()
    }

    /// How many fields each of its dates has.
    fn fields(&self, container: &Container) -> usize {
        let is_label = |own: &&Dimension| {
            let role = container.variable(&own.name).and_then(|own| Role::of(own));
            *own != self.dimension && matches!(role, Some(Role::Lead | Role::Member))
        };
        let along = container.variables.iter().filter(|own| own.dimensions.contains(self.dimension));
        let fields = along.filter(|own| own.dimensions.len() > 1);
        fields
            .map(|own| element_count(own.dimensions.iter().filter(is_label).map(|own| own.len)))
            .fold(0, usize::saturating_add)
    }

    fn extent(&self) -> String {
        let time = |at: usize| self.instants.calendar.time(self.instants.seconds[at]);
        let (count, noun) = (self.dimension.len, if self.is_start { "runs" } else { "times" });
        let ends = time(0).zip(time(count - 1)).map(|(first, last)| format!(", from {first} to {last}"));
        format!("{count} {noun}{}", ends.unwrap_or_default())
    }
}

/// With the dates of `selection`. Without one, as many as can be described, and a remark if those are not all.
pub fn times(container: &Container, selection: Option<&Selection>) -> Result<Container, Error> {
    let mut narrow = container.clone();
    let Some(axis) = Axis::of(container)? else { return Ok(narrow) };
    let (last, option) = (axis.dimension.len - 1, if axis.is_start { "--run" } else { "--times" });
    let spans = selection.map_or(Vec::new(), |own| match axis.is_start {
        true => own.run.map(|run| [run; 2]).into_iter().collect(),
        false => own.times.iter().map(Span::ends).collect(),
    });
    let mut indices = if spans.is_empty() { (0..=last).collect() } else { axis.indices(&spans) };
    if indices.is_empty() {
        // With these, the selection says which there are.
        indices = (0..=last).step_by(last.max(1)).collect();
    }
    if indices.len().saturating_mul(axis.fields(container)) > MAX_STACKS {
        let reason = format!("it has {}, and a job takes {MAX_STACKS} fields", axis.extent());
        let reason = format!("{reason} (variables × times × members); choose fewer with {option}");
        if selection.is_some() {
            return Err(Error::Unsupported(reason));
        }
        narrow.unread.push(Remark { name: format!("all but the last of {}", axis.dimension.name), reason });
        indices = vec![last];
    }
    if indices.len() <= last {
        let indices = indices.into();
        narrow.variables.iter_mut().for_each(|own| *own = own.picked(&axis.dimension.name, &indices));
    }
    Ok(narrow)
}
