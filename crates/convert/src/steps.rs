//! The steps of a dataset, in pages, so that a job reads and writes only those around its own.
//!
//! A page's record shares a pack with each variable's [`Page`] of the same steps, and with nothing else.
//! Writing a page anew thus frees a whole pack.

use std::{collections::BTreeSet, ops::RangeInclusive, sync::OnceLock};

use serde::{Deserialize, Serialize};
use skybrick_bricks::{FieldEntry, Kind, Page, Reference, Stored, from_json};
use skybrick_field::Time;

use crate::{Error, folder::Folder};

/// A viewer fetches all pages of a variable, and a job writes one of each.
const MOST_IN_A_PAGE: usize = 128;

/// A valid time and a member.
pub(crate) type StepKey = (Option<Time>, u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct StepEntry {
    pub(crate) key: StepKey,
    pub(crate) step: Reference,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PageRecord {
    pub(crate) steps: Vec<StepEntry>,
    /// The variables' pages.
    pub(crate) lists: Vec<Reference>,
}

/// It takes the steps from its `first` to the next page's. The first page also takes all before.
#[derive(Clone, Default, Serialize, Deserialize)]
struct StepPage {
    first: StepKey,
    count: usize,
    has_members: bool,
    /// `None` while it has changes that are not saved.
    record: Option<Reference>,
    #[serde(skip)]
    contents: OnceLock<PageRecord>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Steps(Vec<StepPage>);

/// The fields of one variable in the pages that have changed, each with its step, ascending.
pub(crate) type Fields = Vec<(StepKey, FieldEntry)>;

impl StepPage {
    fn unsaved(contents: PageRecord) -> Self {
        Self {
            first: contents.steps.first().map(|entry| entry.key).unwrap_or_default(),
            count: contents.steps.len(),
            has_members: contents.steps.iter().any(|entry| entry.key.1 != 0),
            record: None,
            contents: contents.into(),
        }
    }

    fn contents(&self, folder: &Folder) -> Result<&PageRecord, Error> {
        let read = self.record.filter(|_| self.contents.get().is_none()).map(|record| folder.get(record));
        let read = read.transpose()?;
        Ok(self.contents.get_or_init(|| read.unwrap_or_default()))
    }
}

impl Steps {
    /// Of what is not in pages so far.
    pub(crate) fn unpaged(contents: PageRecord) -> Self {
        Self(vec![StepPage::unsaved(contents)])
    }

    pub(crate) fn count(&self) -> usize {
        self.0.iter().map(|page| page.count).sum()
    }

    pub(crate) fn has_members(&self) -> bool {
        self.0.iter().any(|page| page.has_members)
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Reference> {
        self.0.iter().filter_map(|page| page.record)
    }

    pub(crate) fn records_mut(&mut self) -> impl Iterator<Item = &mut Reference> {
        self.0.iter_mut().filter_map(|page| page.record.as_mut())
    }

    fn page_of(&self, key: StepKey) -> usize {
        self.0.partition_point(|page| page.first <= key).saturating_sub(1)
    }

    /// All steps of the pages that `keys` reach into, and of `more` pages on either side, ascending.
    pub(crate) fn around(
        &self,
        folder: &Folder,
        keys: RangeInclusive<StepKey>,
        more: usize,
    ) -> Result<Vec<StepEntry>, Error> {
        let [first, last] = [keys.start(), keys.end()].map(|&key| self.page_of(key));
        let pages = self.0.iter().take(last + 1 + more).skip(first.saturating_sub(more));
        let steps = pages.map(|page| Ok(&page.contents(folder)?.steps[..]));
        Ok(steps.collect::<Result<Vec<_>, Error>>()?.concat())
    }

    pub(crate) fn all(&self, folder: &Folder) -> Result<Vec<StepEntry>, Error> {
        self.around(folder, (None, 0)..=(None, 0), self.0.len())
    }

    pub(crate) fn get(&self, folder: &Folder, key: StepKey) -> Result<Option<Reference>, Error> {
        let page = self.0.get(self.page_of(key)).filter(|page| page.record.is_none() || page.first <= key);
        let Some(page) = page else { return Ok(None) };
        let steps = &page.contents(folder)?.steps;
        Ok(steps.binary_search_by_key(&key, |entry| entry.key).ok().map(|at| steps[at].step))
    }

    /// `None` takes the step out. Gives what it was.
    pub(crate) fn set(
        &mut self,
        folder: &Folder,
        key: StepKey,
        step: Option<Reference>,
    ) -> Result<Option<Reference>, Error> {
        if self.0.is_empty() {
            self.0.push(StepPage::default());
        }
        let at = self.page_of(key);
        let page = &mut self.0[at];
        page.contents(folder)?;
        page.record = None;
        let steps = &mut page.contents.get_mut().expect("they were just read").steps;
        let found = steps.binary_search_by_key(&key, |entry| entry.key);
        let places = found.map_or_else(|at| at..at, |at| at..at + 1);
        Ok(steps.splice(places, step.map(|step| StepEntry { key, step })).next().map(|entry| entry.step))
    }

    /// The variables' pages that belong to pages with changes.
    pub(crate) fn changed_lists(&self) -> BTreeSet<Reference> {
        let changed = self.0.iter().filter(|page| page.record.is_none());
        changed.filter_map(|page| page.contents.get()).flat_map(|it| it.lists.iter().copied()).collect()
    }

    /// Writes the pages that have changed, with the fields of each of `variables`. Gives the new pages of each.
    pub(crate) fn save(
        &mut self,
        folder: &Folder,
        variables: &[&Fields],
    ) -> Result<Vec<Vec<Reference>>, Error> {
        let mut saved = vec![Vec::new(); variables.len()];
        for page in std::mem::take(&mut self.0) {
            if page.record.is_some() {
                self.0.push(page);
                continue;
            }
            let steps = page.contents.into_inner().unwrap_or_default().steps;
            let parts = steps.len().div_ceil(MOST_IN_A_PAGE).max(1);
            for steps in steps.chunks(steps.len().div_ceil(parts).max(1)) {
                let (folder, [first, last]) = (folder.apart(), [0, steps.len() - 1].map(|at| steps[at].key));
                let mut lists = Vec::new();
                for (variable, fields) in variables.iter().enumerate() {
                    let own = &fields[fields.partition_point(|(key, _)| *key < first)..];
                    let own = own.iter().take_while(|(key, _)| *key <= last).map(|(_, entry)| *entry);
                    let page = Page { fields: own.collect(), ..Page::default() };
                    if !page.fields.is_empty() {
                        lists.push((variable, folder.put(page)?));
                    }
                }
                let contents =
                    PageRecord { steps: steps.into(), lists: lists.iter().map(|it| it.1).collect() };
                let record = Some(folder.save(contents.clone())?);
                lists
                    .into_iter()
                    .for_each(|(variable, list)| saved[variable].push(folder.packer.locate(list)));
                self.0.push(StepPage { record, contents: OnceLock::new(), ..StepPage::unsaved(contents) });
            }
        }
        Ok(saved)
    }
}

impl Stored for PageRecord {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        from_json(bytes)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        self.steps.iter_mut().map(|entry| &mut entry.step).chain(&mut self.lists).collect()
    }
}
