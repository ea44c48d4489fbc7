//! The fields that one variable has. They are stored in pages, so that adding one rewrites few others.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skybrick_field::Time;

use crate::{Kind, ObjectId, Reference, Store, Stored, Variable, Wait, from_json, untrusted::check_count};

const MAX_FIELDS: usize = 1 << 19;
const MAX_PAGES: usize = 1 << 13;

/// All pages together, by time and then member.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VariableIndex {
    pub fields: Vec<FieldEntry>,
}

/// A variable's index or one of its pages, as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "a variable index")]
pub struct Page {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldEntry>,
    /// Their fields are its own too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<Reference>,
    /// If there are any, each field holds at all of these, in place of its own time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<Time>,
    /// Likewise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldEntry {
    /// The valid time.
    pub time: Time,
    pub member: u32,
    /// When the forecast started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<Time>,
    /// Its [`crate::FieldIndex`].
    pub field: Reference,
}

/// Means over a variable's members. One that is lacking or out of date is computed by the reader.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Means {
    pub means: Vec<Mean>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    /// The [`Mean::key`] of its members.
    pub of: ObjectId,
    /// `None` where they have no mean point by point, as on hybrid levels.
    pub field: Option<Reference>,
}

impl VariableIndex {
    pub fn entry(&self, time: Time, member: u32) -> Option<&FieldEntry> {
        self.at(time).iter().find(|entry| entry.member == member)
    }

    /// The fields of all members.
    pub fn at(&self, time: Time) -> &[FieldEntry] {
        let rest = &self.fields[self.fields.partition_point(|entry| entry.time < time)..];
        &rest[..rest.partition_point(|entry| entry.time == time)]
    }

    fn of(root: &Page, pages: &[Arc<Page>]) -> Result<Self, String> {
        let lists = || [root].into_iter().chain(pages.iter().map(Arc::as_ref)).map(|page| &page.fields);
        let copies = root.times.len().max(1) as u64 * root.members.len().max(1) as u64;
        let count = lists().map(|list| list.len() as u64).sum::<u64>().saturating_mul(copies);
        check_count(count, "fields", MAX_FIELDS)?;
        let mut fields = Vec::with_capacity(count as usize);
        for entry in lists().flatten() {
            let times = if root.times.is_empty() { &[entry.time] } else { &root.times[..] };
            let members = if root.members.is_empty() { &[entry.member] } else { &root.members[..] };
            for &time in times {
                fields.extend(members.iter().map(|&member| FieldEntry { time, member, ..*entry }));
            }
        }
        fields.sort_by_key(|entry| (entry.time, entry.member));
        Ok(Self { fields })
    }
}

impl Mean {
    /// Tells the fields of one time from any others.
    pub fn key(members: &[FieldEntry]) -> ObjectId {
        ObjectId::of(String::from_iter(members.iter().map(|entry| entry.field.id.to_string())).as_bytes())
    }
}

impl Means {
    pub fn find(&self, members: &[FieldEntry]) -> Option<&Mean> {
        let key = Mean::key(members);
        self.means.iter().find(|mean| mean.of == key)
    }
}

impl Store {
    pub fn fields_of(&mut self, variable: &Variable) -> Result<Arc<VariableIndex>, Wait> {
        let whole =
            Reference { id: ObjectId::of(variable.index.id.to_string().as_bytes()), ..variable.index };
        self.derived(whole, |store| {
            let root = store.get::<Page>(variable.index)?;
            // Asking for all before looking at any lets them be fetched together.
            let asked = Vec::from_iter(root.pages.iter().map(|&page| store.get::<Page>(page)));
            let pages = asked.into_iter().collect::<Result<Vec<_>, _>>()?;
            let index = VariableIndex::of(&root, &pages);
            let index = index.map_err(|cause| variable.index.damaged(Kind::Index, cause))?;
            Ok((size_of_val(index.fields.as_slice()), index))
        })
    }
}

impl Stored for Page {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let page: Self = from_json(bytes)?;
        if page.fields.is_empty() && page.pages.is_empty() {
            return Err("it lists neither fields nor pages".into());
        }
        check_count(page.pages.len() as u64, "pages", MAX_PAGES).map(|()| page)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        self.fields.iter_mut().map(|entry| &mut entry.field).chain(&mut self.pages).collect()
    }
}

impl Stored for Means {
    const KIND: Kind = Kind::Index;

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        from_json(bytes)
    }

    fn references(&mut self) -> Vec<&mut Reference> {
        self.means.iter_mut().filter_map(|mean| mean.field.as_mut()).collect()
    }
}
