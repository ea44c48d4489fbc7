//! The times and members of a variable.

use skybrick_field::Time;

use super::{
    role::{Coordinates, Role},
    times::Times,
};
use crate::{
    Error, Remark,
    container::{Container, Variable, element_count, limits::MAX_STACKS},
};

/// One time of one member.
pub struct Instance {
    /// An index along each of the variable's dimensions; 0 along those of space.
    pub at: Vec<usize>,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub member: Option<u32>,
}

/// The coordinates that tell a variable's instances apart.
pub struct Labels<'a> {
    variable: &'a Variable,
    times: Times<'a>,
    member: Option<&'a Variable>,
    /// The dimension of members that have no numbers.
    unnumbered_members: Option<usize>,
    /// The one member, where CDO or CMIP name it in an attribute.
    only_member: Option<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(
        container: &Container,
        variable: &'a Variable,
        coordinates: &Coordinates<'a>,
        horizontal: &[String; 2],
    ) -> Self {
        let is_label = |own: &Variable| horizontal.iter().all(|name| own.axis_of(name).is_none());
        let all = |role| coordinates.with(role).map(|own| &**own).filter(|own| is_label(own));
        let member = all(Role::Member).find(|own| own.is_numeric() && own.dimensions.len() < 2);
        let names_members = |name: &str| Role::by_name(&name.to_lowercase()) == Some(Role::Member);
        let unnumbered_members = variable.dimensions.iter().position(|own| {
            names_members(&own.name) || all(Role::Member).any(|member| member.axis_of(&own.name).is_some())
        });
        let stated = variable.attributes.number("realization").or_else(|| {
            ["realization_index", "realization"].iter().find_map(|name| container.attributes.number(name))
        });
        // cfgrib numbers a lone forecast 0.
        let is_lone =
            variable.attributes.number("GRIB_totalNumber") == Some(0.0) && unnumbered_members.is_none();
        Self {
            variable,
            times: Times::new(coordinates, is_label),
            member: member.filter(|_| !is_lone),
            unnumbered_members,
            only_member: stated.map(|number| number as u32),
        }
    }

    /// Whether times or members run along one of the variable's dimensions.
    pub fn spans(&self, axis: usize) -> bool {
        self.unnumbered_members == Some(axis) || self.times.run_along(&self.variable.dimensions[axis].name)
    }

    /// With what had to be inferred of their times.
    pub fn instances(&self) -> Result<(Vec<Instance>, Option<Remark>), Error> {
        let dimensions = self.variable.dimensions.iter().enumerate();
        let shape: Vec<usize> =
            dimensions.map(|(axis, own)| if self.spans(axis) { own.len } else { 1 }).collect();
        check_count(element_count(shape.iter().copied()))?;

        let timetable = self.times.read()?;
        let members = (self.member.map(|own| Ok::<_, Error>((own, own.coordinates()?))).transpose()?)
            .filter(|(_, numbers)| numbers.iter().all(|&number| f64::from(number as u32) == number));

        let mut instances = Vec::new();
        for index in ndarray::indices(shape.clone()) {
            let at: Vec<usize> = (0..shape.len()).map(|axis| index[axis]).collect();
            let dates = timetable.as_ref().map(|table| table.at(|own| self.position(own, &at)));
            // Collections of forecasts pad their table of times with missing ones.
            if dates == Some(None) {
                continue;
            }
            let member = match &members {
                Some((own, numbers)) => Some(numbers[self.position(own, &at)] as u32),
                None => self.unnumbered_members.map(|axis| at[axis] as u32).or(self.only_member),
            };
            let (time, run) = dates.flatten().unzip();
            instances.push(Instance { at, time, run: run.flatten(), member });
        }
        if instances.is_empty() {
            return Err(Error::Unsupported("no times within the years 0 to 9999".into()));
        }
        Ok((instances, timetable.and_then(|own| own.inferred())))
    }

    /// Where a coordinate keeps its value for the variable's element `at`.
    fn position(&self, coordinate: &Variable, at: &[usize]) -> usize {
        let along = |name: &str| self.variable.axis_of(name).map_or(0, |axis| at[axis]);
        coordinate.dimensions.iter().fold(0, |position, own| position * own.len + along(&own.name))
    }
}

pub fn check_count(instances: usize) -> Result<(), Error> {
    if instances > MAX_STACKS {
        return Err(Error::Unsupported(format!(
            "over {MAX_STACKS} times and members; give a file with fewer"
        )));
    }
    Ok(())
}
