//! The levels and products of one MRMS scan are each stamped when they are written, up to 10 s apart.
//! The scan's time is the earliest.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, civil::DateTime};
use skybrick_field::Time;

use super::Label;
use crate::grib::mrms;

/// Scans are two minutes apart.
const LONGEST_SCAN: SignedDuration = SignedDuration::from_secs(45);

impl Label {
    /// Its time, if it is part of an MRMS mosaic.
    pub fn scan_stamp(&self) -> Option<Time> {
        self.time.filter(|_| self.run.is_none() && mrms::is_product(&self.variable.name))
    }
}

/// The time of the scan that each of `stamps` belongs to.
pub fn scan_times(stamps: BTreeSet<Time>) -> BTreeMap<Time, Time> {
    let civil = |time: Time| time.to_string().trim_end_matches('Z').parse::<DateTime>().ok();
    let mut scan: Option<(Time, DateTime)> = None;
    let of_stamp = |stamp: Time| {
        let own = civil(stamp);
        scan = scan
            .filter(|&(_, start)| own.is_some_and(|own| own.duration_since(start) <= LONGEST_SCAN))
            .or(own.map(|own| (stamp, own)));
        (stamp, scan.map_or(stamp, |(time, _)| time))
    };
    stamps.into_iter().map(of_stamp).collect()
}
