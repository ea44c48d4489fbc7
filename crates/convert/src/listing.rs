//! Keeps each variable's index, and names the variables in the manifest.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{FORMAT_VERSION, FieldEntry, Manifest, Page, Reference, UNDATED, Variable};
use skybrick_field::{Time, VerticalAxis};
use skybrick_ingest::{Remark, VariableInfo, assemble::Field};

use crate::{
    Error,
    folder::Folder,
    ledger::Ledger,
    steps::{Fields, StepKey},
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
    pub(crate) index: Reference,
}

impl Listing {
    /// The name and level type of a 2-D variable.
    pub(crate) fn of_surface(&self) -> Option<(String, Arc<str>)> {
        let Heading { variable, level_type, depth, .. } = &self.heading;
        (*depth == 0).then(|| (variable.name.clone(), level_type.clone()))
    }

    fn pages(&self, folder: &Folder) -> Result<Vec<Reference>, Error> {
        let root: Page = folder.get(self.index)?;
        Ok(if root.fields.is_empty() { root.pages } else { vec![self.index] })
    }
}

/// A field that has been written.
pub(crate) struct Listed(Heading, pub(crate) FieldEntry);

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

    fn fields(&self, folder: &Folder, pages: &[Reference]) -> Result<Fields, Error> {
        let pages = pages.iter().map(|&page| folder.get::<Page>(page)).collect::<Result<Vec<_>, _>>()?;
        Ok(pages
            .into_iter()
            .flat_map(|page| page.fields)
            .map(|entry| (self.step_of(&entry), entry))
            .collect())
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
    for listing in ledger.listings.iter().filter(|own| !borne_out.contains(&&own.heading)) {
        let fields = listing.heading.fields(folder, &listing.pages(folder)?)?;
        let count = fields.iter().filter(|(step, _)| lost.contains(step)).count();
        if (1..fields.len()).contains(&count) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A variable's index while a job changes it.
struct Index {
    heading: Heading,
    /// The pages that stay as they are.
    rest: Vec<Reference>,
    fields: Fields,
}

/// The indexes once the fields of the `replaced` steps are those of `listed`. Also tells whether all
/// have the headings and steps that they had, and perhaps more steps.
fn relist(
    folder: &Folder,
    ledger: &Ledger,
    replaced: &BTreeSet<StepKey>,
    listed: Vec<Listed>,
) -> Result<(Vec<Index>, bool), Error> {
    let (changed, mut indexes, mut lost) = (ledger.steps.changed_lists(), BTreeMap::new(), BTreeSet::new());
    for listing @ Listing { heading, .. } in &ledger.listings {
        let (own, rest): (Vec<_>, Vec<_>) =
            listing.pages(folder)?.iter().partition(|it| changed.contains(it));
        let mut fields = heading.fields(folder, &own)?;
        let gone = fields.extract_if(.., |(step, _)| replaced.contains(step));
        lost.extend(gone.map(|(step, _)| (heading.key(), step)));
        if !(fields.is_empty() && rest.is_empty()) {
            indexes.insert(heading.key(), Index { heading: heading.clone(), rest, fields });
        }
    }
    for Listed(heading, entry) in listed {
        let (key, step) = (heading.key(), heading.step_of(&entry));
        lost.remove(&(key.clone(), step));
        let new = || Index { heading: heading.clone(), rest: Vec::new(), fields: Vec::new() };
        let index = indexes.entry(key).or_insert_with(new);
        index.heading.absorb(heading);
        index.fields.push((step, entry));
    }
    for Index { fields, .. } in indexes.values_mut() {
        fields.sort_by_key(|(step, _)| *step);
        fields.dedup_by_key(|(step, _)| *step);
    }
    let headings = indexes.values().map(|index| &index.heading);
    let only_grows = lost.is_empty() && headings.eq(ledger.listings.iter().map(|listing| &listing.heading));
    Ok((indexes.into_values().collect(), only_grows))
}

/// Those that the manifest names. Some others are `waiting`.
fn shown<'a>(indexes: &'a [Index], waiting: &mut BTreeSet<Remark>) -> Vec<&'a Index> {
    let has_more = indexes.iter().any(|index| !index.heading.is_last_resort);
    let wanted = || indexes.iter().filter(|index| !(has_more && index.heading.is_last_resort));
    let (any_dated, mut shown) = (wanted().any(|index| index.heading.is_dated), Vec::<&Index>::new());
    for index in wanted() {
        let Heading { variable, level_type, is_dated, depth, .. } = &index.heading;
        let mut hold_back =
            |reason: &str| waiting.insert(Remark { reason: reason.into(), name: variable.name.clone() });
        if any_dated && !is_dated && *depth > 0 {
            hold_back("no time, unlike the other variables");
        } else if shown.last().is_some_and(|last| {
            (&last.heading.variable.name, &last.heading.level_type) == (&variable.name, level_type)
        }) {
            hold_back("some times have no 3-D pressure so far, unlike the others");
        } else {
            shown.push(index);
        }
    }
    shown
}

/// The times and members of those that are `shown`. `earlier` has all but those of the pages that change.
fn times_and_members(
    folder: &Folder,
    shown: &[&Index],
    earlier: Option<&Manifest>,
) -> Result<(Vec<Time>, Vec<u32>), Error> {
    let (mut times, mut members) = (BTreeSet::new(), BTreeSet::new());
    if let Some(earlier) = earlier {
        (times, members) =
            (earlier.times.iter().copied().collect(), earlier.members.iter().copied().collect());
    }
    for Index { heading, rest, fields } in shown {
        let rest = heading.fields(folder, if earlier.is_some() { &[] } else { rest })?;
        for ((time, member), _) in rest.iter().chain(fields) {
            times.extend(time);
            members.extend((!heading.is_shared).then_some(member));
        }
    }
    if !shown.is_empty() {
        times.is_empty().then(|| times.insert(UNDATED));
        members.is_empty().then(|| members.insert(0));
    }
    Ok((times.into_iter().collect(), members.into_iter().collect()))
}

/// The manifest that follows `before`, once the fields of the `replaced` steps are those of `listed`.
/// `ledger` has taken note of those steps, and is saved.
pub(crate) fn manifest(
    folder: &Folder,
    (before, ledger): (Option<&Manifest>, &mut Ledger),
    replaced: &BTreeSet<StepKey>,
    listed: Vec<Listed>,
    waiting: &mut BTreeSet<Remark>,
) -> Result<Manifest, Error> {
    let (indexes, only_grows) = relist(folder, ledger, replaced, listed)?;
    let shown = shown(&indexes, waiting);
    let (times, members) = times_and_members(folder, &shown, before.filter(|_| only_grows))?;
    let saved = ledger.steps.save(folder, &Vec::from_iter(indexes.iter().map(|index| &index.fields)))?;

    let (folder, mut variables) = (folder.apart(), Vec::new());
    ledger.listings.clear();
    for (index @ Index { heading, rest, .. }, saved) in indexes.iter().zip(saved) {
        let mut root = Page { pages: [&rest[..], &saved].concat(), ..Page::default() };
        root.pages.sort();
        let listing = |root: &Page| {
            let is_plain = root.pages.len() == 1 && root.times.is_empty() && root.members.is_empty();
            let index = if is_plain { root.pages[0] } else { folder.put(root.clone())? };
            Ok::<_, Error>(Listing { heading: heading.clone(), index })
        };
        ledger.listings.push(listing(&root)?);
        if shown.iter().any(|own| std::ptr::eq(*own, index)) {
            // A 2-D field without a time or a member, such as a land mask, holds for each.
            if !heading.is_dated && times != [UNDATED] {
                root.times.clone_from(&times);
            }
            if heading.is_shared && members != [0] {
                root.members.clone_from(&members);
            }
            variables.push(listing(&root)?);
        }
    }
    let (title, variables) = (ledger.title(), named(variables));
    let mut manifest =
        Manifest { skybrick: FORMAT_VERSION, title, times, members, variables, provider: None, ledger: None };
    folder
        .seal(manifest.references().into_iter().chain(ledger.listings.iter_mut().map(|it| &mut it.index)))?;
    // In a pack of its own, which no site takes.
    Ok(Manifest { ledger: Some(folder.save(ledger.clone())?), ..manifest })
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
            means: None,
        }
    };
    listings.into_iter().map(variable).collect()
}
