//! What a job may delete sooner than usual when the disk is full.

use std::{collections::BTreeSet, io, sync::Arc};

use anyhow::Result;

use super::{
    copy::Copy,
    record::{Record, url},
    remove_unlisted,
    storage::Storage,
};
use crate::report::tell;

pub fn is_full(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    matches!(kind, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}

#[derive(Default)]
pub struct Room {
    has_tidied: bool,
}

impl Room {
    /// Frees what no catalogue leads to, or else the oldest run that is `retiring` anyway. The newest run of
    /// a series stays, since its successor may never fit. False if nothing is left to free.
    pub fn make(
        &mut self,
        site: &Arc<dyn Storage>,
        record: &mut Record,
        retiring: &BTreeSet<String>,
    ) -> Result<bool> {
        site.release_reserve();
        if !std::mem::replace(&mut self.has_tidied, true) {
            for entry in &mut record.entries {
                // A large copy may have more than its last survey found.
                if let Some(unused) = Copy::new(site, &entry.name).unused() {
                    entry.note_unused(unused);
                }
                entry.expire_unused();
            }
            return remove_unlisted(site, record).map(|()| true);
        }
        let entries = &record.entries;
        let is_spare = |&at: &usize| {
            retiring.contains(&entries[at].name)
                && entries[..at].iter().any(|newer| newer.title == entries[at].title)
        };
        let Some(oldest) = (0..entries.len()).rfind(is_spare) else { return Ok(false) };
        let name = record.entries.remove(oldest).name;
        record.unlisted.insert(name.clone());
        remove_unlisted(site, record)?;
        tell(&format!("Retired {} early, since the disk is full", url(&name)));
        Ok(true)
    }
}
