//! Joins the objects that lie close together in a pack into one request.

use std::ops::Range;

use crate::{
    Error, Kind, Reference, Stored,
    untrusted::{WEB_PAGE, is_web_page},
};

/// Nothing of a request can be decoded until all has come, and one that fails is repeated whole.
const MOST_BYTES: u32 = 2 << 20;
/// The gaps that are fetched too come to at most one in so many of the bytes that are wanted.
const WANTED_PER_WASTED: u64 = 8;
/// A gap of so many bytes costs about as much as the headers of another request.
const FREE_GAP: u32 = 1024;

/// One request to the host of a dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Fetch {
    /// Under the dataset's root.
    pub path: String,
    /// `None` is the whole file.
    pub range: Option<Range<u32>>,
    pub objects: Vec<(Reference, Kind)>,
}

impl Fetch {
    /// Of a whole file that is no object, such as the manifest.
    pub fn file(path: &str) -> Self {
        Self { path: path.into(), range: None, objects: Vec::new() }
    }

    pub fn one(reference: Reference, kind: Kind) -> Self {
        let range = reference.extent.map(|extent| extent.range());
        Self { path: reference.path(kind), range, objects: vec![(reference, kind)] }
    }

    /// The requests for all of `wanted`, in the order of the first object of each.
    pub fn all(wanted: &[(Reference, Kind)]) -> Vec<Self> {
        let mut order = Vec::from_iter(0..wanted.len());
        order.sort_unstable_by_key(|&at| (wanted[at].0.extent, at));
        let extent = |n: usize| wanted[order[n]].0.extent;
        // Before the object `n` in that order.
        let gap = |n: usize| {
            let (before, own) = extent(n - 1).zip(extent(n)).filter(|(a, b)| a.pack == b.pack)?;
            Some((own.offset.checked_sub(before.range().end)?, n))
        };
        let mut gaps = Vec::from_iter((1..order.len()).filter_map(gap));
        gaps.sort_unstable();
        let bytes: u64 = (0..order.len()).filter_map(extent).map(|own| u64::from(own.length)).sum();
        let (mut spare, mut is_joined) = (bytes / WANTED_PER_WASTED, vec![false; order.len()]);
        for (gap, n) in gaps {
            let Some(rest) = spare.checked_sub(gap.saturating_sub(FREE_GAP).into()) else { break };
            (spare, is_joined[n]) = (rest, true);
        }

        let mut fetches = Vec::<(usize, Self)>::new();
        for (n, &at) in order.iter().enumerate() {
            match (fetches.last_mut().filter(|_| is_joined[n]), extent(n)) {
                (Some((first, Self { range: Some(range), objects, .. })), Some(own))
                    if own.range().end - range.start <= MOST_BYTES =>
                {
                    (*first, range.end) = (at.min(*first), own.range().end);
                    objects.push(wanted[at]);
                }
                _ => fetches.push((at, Self::one(wanted[at].0, wanted[at].1))),
            }
        }
        fetches.sort_unstable_by_key(|(first, _)| *first);
        fetches.into_iter().map(|(_, fetch)| fetch).collect()
    }

    /// The bytes of one of its objects in the `answer`, which is the range or else the whole file.
    pub fn part<'a>(&self, reference: Reference, answer: Result<&'a [u8], &str>) -> Result<&'a [u8], Error> {
        let path = || self.path.clone();
        let bytes = answer.map_err(|cause| Error::Unreadable { path: path(), cause: cause.into() })?;
        let Some((range, extent)) = self.range.as_ref().zip(reference.extent) else { return Ok(bytes) };
        let start = if bytes.len() == range.len() { extent.offset - range.start } else { extent.offset };
        let part = bytes.get(start as usize..(start + extent.length) as usize);
        let cause = if is_web_page(bytes) { WEB_PAGE } else { "it is cut off" };
        part.ok_or_else(|| Error::Damaged { path: path(), cause: cause.into() })
    }

    /// One of its objects, checked and decoded.
    pub fn open<T: Stored>(&self, reference: Reference, answer: Result<&[u8], &str>) -> Result<T, Error> {
        Ok(reference.open(self.part(reference, answer)?)?.0)
    }
}
