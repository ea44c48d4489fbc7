//! Keeps each variable's index, and names the variables in the manifest.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{FORMAT_VERSION, FieldEntry, Manifest, ObjectId, Variable, VariableIndex};
use skybrick_field::{Time, VerticalAxis};
use skybrick_ingest::{Remark, VariableInfo, assemble::Field};

use crate::{
    Error,
    folder::Folder,
    ledger::{Ledger, StepKey},
};

/// What the fields of one index have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Heading {
    variable: Arc<VariableInfo>,
    level_type: Arc<str>,
    axis: VerticalAxis,
    is_dated: bool,
    /// It is a 2-D field that is no member's own, and so serves all.
    is_shared: bool,
    /// The most levels that a field has; 0 for a 2-D field.
    depth: usize,
    /// It is the ground at a time that has nothing else, and is listed only while no time has.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_last_resort: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Listing {
    heading: Heading,
    pub(crate) index: ObjectId,
}

impl Listing {
    /// The name and level type of a 2-D variable.
    pub(crate) fn of_surface(&self) -> Option<(String, Arc<str>)> {
        let Heading { variable, level_type, depth, .. } = &self.heading;
        (*depth == 0).then(|| (variable.name.clone(), level_type.clone()))
    }
}

/// A field that has been written.
pub(crate) struct Listed(Heading, FieldEntry);

impl Listed {
    pub(crate) fn new(field: &Field, entry: FieldEntry) -> Self {
        let (variable, level_type) = (field.label.variable.clone(), field.label.level_type.clone());
        let (axis, is_dated, is_surface) =
            (field.levels.axis(), field.label.time.is_some(), field.label.is_surface());
        let is_shared = is_surface && field.label.member.is_none();
        let depth = if is_surface { 0 } else { field.levels.count() };
        Self(Heading { variable, level_type, axis, is_dated, is_shared, depth, is_last_resort: false }, entry)
    }

    pub(crate) fn set_last_resort(&mut self, is_last_resort: bool) {
        self.0.is_last_resort = is_last_resort;
    }
}

impl Heading {
    fn key(&self) -> (String, Arc<str>, bool, bool, bool) {
        (
            self.variable.name.clone(),
            self.level_type.clone(),
            self.axis == VerticalAxis::Height,
            self.is_dated,
            self.is_last_resort,
        )
    }

    fn step_of(&self, entry: &FieldEntry) -> StepKey {
        (self.is_dated.then_some(entry.time), entry.member)
    }

    /// A 2-D field without a time or a member, such as a land mask, is listed for each.
    fn spread(&self, index: &VariableIndex, times: &[Time], members: &[u32]) -> VariableIndex {
        let mut fields = Vec::new();
        for entry in &index.fields {
            let times = if self.is_dated { &[entry.time] } else { times };
            let members = if self.is_shared { members } else { &[entry.member] };
            for &time in times {
                fields.extend(members.iter().map(|&member| FieldEntry { time, member, ..*entry }));
            }
        }
        fields.sort_by_key(|entry| (entry.time, entry.member));
        VariableIndex { fields }
    }

    fn absorb(&mut self, other: Self) {
        self.is_shared &= other.is_shared;
        self.depth = self.depth.max(other.depth);
        // One time with impossible values has a longer one, and so leaves the others their standard name.
        if other.variable.long_name < self.variable.long_name {
            self.variable = other.variable;
        }
    }
}

/// Whether a heading may owe something to the `lost` steps alone, such as its depth. Only listing all
/// steps anew can then tell. Usually the fields that were just `listed` bear it out.
pub(crate) fn is_in_doubt<'a>(
    folder: &Folder,
    ledger: &Ledger,
    lost: &BTreeSet<StepKey>,
    listed: impl Iterator<Item = &'a Listed>,
) -> Result<bool, Error> {
    let borne_out = Vec::from_iter(listed.map(|listed| &listed.0));
    for Listing { heading, index } in ledger.listings.iter().filter(|own| !borne_out.contains(&&own.heading))
    {
        let fields = folder.get_json::<VariableIndex>(*index)?.fields;
        let count = fields.iter().filter(|entry| lost.contains(&heading.step_of(entry))).count();
        if (1..fields.len()).contains(&count) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The manifest once the fields of the `replaced` steps are those of `listed`.
pub(crate) fn manifest(
    folder: &Folder,
    mut ledger: Ledger,
    replaced: &BTreeSet<StepKey>,
    listed: Vec<Listed>,
    waiting: &mut BTreeSet<Remark>,
) -> Result<Manifest, Error> {
    let mut indexes = BTreeMap::new();
    for Listing { heading, index } in std::mem::take(&mut ledger.listings) {
        let mut index: VariableIndex = folder.get_json(index)?;
        index.fields.retain(|entry| !replaced.contains(&heading.step_of(entry)));
        if !index.fields.is_empty() {
            indexes.insert(heading.key(), (heading, index));
        }
    }
    for Listed(heading, entry) in listed {
        let (known, index) =
            indexes.entry(heading.key()).or_insert_with(|| (heading.clone(), VariableIndex::default()));
        known.absorb(heading);
        index.fields.push(entry);
    }

    let has_more = indexes.values().any(|(heading, _)| !heading.is_last_resort);
    let is_wanted = |heading: &Heading| !(has_more && heading.is_last_resort);
    let any_dated = indexes.values().any(|(heading, _)| heading.is_dated && is_wanted(heading));
    let mut shown = Vec::<(Listing, VariableIndex)>::new();
    for (heading, mut index) in indexes.into_values() {
        index.fields.sort_by_key(|entry| (entry.time, entry.member));
        index.fields.dedup_by_key(|entry| (entry.time, entry.member));
        let listing = Listing { heading, index: folder.save(&index)? };
        ledger.listings.push(listing.clone());
        if !is_wanted(&listing.heading) {
            continue;
        }
        let Heading { variable, level_type, is_dated, depth, .. } = &listing.heading;
        let mut hold_back =
            |reason: &str| waiting.insert(Remark { reason: reason.into(), name: variable.name.clone() });
        if any_dated && !is_dated && *depth > 0 {
            hold_back("no time, unlike the other variables");
        } else if shown.last().is_some_and(|(last, _)| {
            (&last.heading.variable.name, &last.heading.level_type) == (&variable.name, level_type)
        }) {
            hold_back("some times have no 3-D pressure so far, unlike the others");
        } else {
            shown.push((listing, index));
        }
    }
    let entries = |counts: fn(&Heading) -> bool| {
        shown.iter().filter(move |(listing, _)| counts(&listing.heading)).flat_map(|(_, index)| &index.fields)
    };
    let or_else = |own: Vec<u32>| if own.is_empty() && !shown.is_empty() { vec![0] } else { own };
    let times = ascending(
        entries(if any_dated { |heading| heading.is_dated } else { |_| true }).map(|entry| entry.time),
    );
    let members = or_else(ascending(entries(|heading| !heading.is_shared).map(|entry| entry.member)));
    let spread = |(mut listing, index): (Listing, VariableIndex)| {
        if listing.heading.depth == 0 {
            listing.index = folder.save(&listing.heading.spread(&index, &times, &members))?;
        }
        Ok(listing)
    };
    let shown = shown.into_iter().map(spread).collect::<Result<_, Error>>()?;
    Ok(Manifest {
        skybrick: FORMAT_VERSION,
        title: ledger.title(),
        times,
        members,
        variables: named(shown),
        ledger: Some(folder.save(&ledger)?),
    })
}

fn ascending<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(items).into_iter().collect()
}

/// Those with most levels come first, so they take the bare names and answer to the standard ones.
fn named(mut listings: Vec<Listing>) -> Vec<Variable> {
    listings.sort_by_key(|listing| Reverse(listing.heading.depth));
    let first_axis = listings.first().map_or(VerticalAxis::Height, |listing| listing.heading.axis);
    let (mut taken, mut standard_depths) = (BTreeSet::new(), BTreeMap::new());
    let variable = |Listing { heading: Heading { variable, level_type, axis, depth, .. }, index }| {
        let name = &variable.name;
        if let Some(standard) = variable.standard_name() {
            standard_depths.entry(standard).or_insert(depth);
        }
        let is_outdone = standard_depths.get(name.as_str()).is_some_and(|&most| most > depth);
        Variable {
            name: if !is_outdone && taken.insert(name.clone()) {
                name.clone()
            } else {
                format!("{name}@{level_type}")
            },
            long_name: variable.long_name.clone(),
            units: variable.units.clone(),
            standard_name: variable.standard_name().map(Into::into),
            level_type: level_type.to_string(),
            axis: if depth == 0 { first_axis } else { axis },
            surface: depth == 0,
            index,
        }
    };
    listings.into_iter().map(variable).collect()
}
