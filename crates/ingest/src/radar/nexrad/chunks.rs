//! The real-time chunks of a volume: one with its header, then one for each record of rays.

use std::{io::Read, sync::Arc};

use bzip2::bufread::BzDecoder;
use jiff::{SignedDuration, civil::DateTime};

use super::{
    END_OF_VOLUME, FRAME, Place, Reader, VOLUME_HEADER, messages, split_records, starts_with_volume,
};
use crate::{
    Error, Input, Remark, Source,
    assemble::without_panic,
    radar::{
        bytes::Bytes,
        cuts::{check_length, read_whole},
        ray_time,
    },
};

/// A chunk takes up to half a minute, so what comes later than this is another volume's.
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(3);
/// Of a record, unpacked. A few status messages may come before its first ray.
const FIRST_BYTES: u64 = 16 * FRAME as u64;

#[derive(Clone)]
pub struct Chunk {
    input: Input,
    station: String,
    /// That of its first ray, or the volume's.
    time: DateTime,
    /// `None` for the chunk with the header.
    first_ray: Option<Place>,
}

impl Chunk {
    pub(super) fn of_header(input: &Input, header: Bytes) -> Source {
        let (station, time) = (header.word(20, 4).into(), ray_time(header.u16(14), header.u32(16)));
        Source {
            chunks: vec![Self { input: input.clone(), station, time, first_ray: None }],
            ..Source::default()
        }
    }

    /// `None` unless a ray is among its first messages.
    pub(super) fn of_rays(input: &Input, bytes: &[u8]) -> Result<Option<Source>, Error> {
        let mut start = Vec::new();
        // Damage is reported when all of it is unpacked.
        BzDecoder::new(&bytes[4..]).take(FIRST_BYTES).read_to_end(&mut start).ok();
        let chunk = |radial: Bytes| Self {
            input: input.clone(),
            station: radial.word(0, 4).into(),
            time: ray_time(radial.u16(8), radial.u32(4)),
            first_ray: Some(Place::of(radial)),
        };
        let first = messages(&start)?.0.into_iter().find(|message| message.kind == 31);
        Ok(first.map(|message| Source { chunks: vec![chunk(message.body)], ..Source::default() }))
    }
}

struct Named {
    origin: Arc<str>,
    /// The start of its volume, where its name is like `20260328-201457-015-I`.
    stamp: Option<DateTime>,
    chunk: Chunk,
}

impl Named {
    fn new((origin, chunk): (Arc<str>, Chunk)) -> Self {
        let name = origin.rsplit(['/', '\\']).next().unwrap_or_default();
        let stamp = name.get(..15).and_then(|start| DateTime::strptime("%Y%m%d-%H%M%S", start).ok());
        Self { origin, stamp, chunk }
    }

    fn order(&self) -> (&str, DateTime, Option<Place>) {
        (&self.chunk.station, self.stamp.unwrap_or(self.chunk.time), self.chunk.first_ray)
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        let (own, other) = (&self.chunk, &next.chunk);
        let is_soon = self.stamp.is_some() || other.time.duration_since(own.time) < LONGEST_PAUSE;
        (&own.station, self.stamp) == (&other.station, next.stamp)
            && own.first_ray < other.first_ray
            && is_soon
    }
}

/// Each volume that `chunks` make, with the name of its first.
pub fn join(chunks: Vec<(Arc<str>, Chunk)>) -> Result<Vec<(Arc<str>, Source)>, Error> {
    let mut chunks: Vec<Named> = chunks.into_iter().map(Named::new).collect();
    chunks.sort_by(|a, b| a.order().cmp(&b.order()));
    chunks.dedup_by(|a, b| a.order() == b.order());
    let volume = |own: &[Named]| {
        let origin = own[0].origin.clone();
        let blame = |cause| Error::Damaged(format!("{origin} and the chunks after it: {cause}"));
        Ok((origin.clone(), without_panic(|| read(own)).map_err(blame)?))
    };
    chunks.chunk_by(Named::is_continued_by).map(volume).collect()
}

fn read(chunks: &[Named]) -> Result<Source, Error> {
    check_length(chunks.iter().map(|own| own.chunk.input.len()).sum())?;
    let files = chunks.iter().map(|own| read_whole(&own.chunk.input)).collect::<Result<Vec<_>, _>>()?;
    let mut records = Vec::new();
    for bytes in &files {
        records.extend(split_records(bytes, if starts_with_volume(bytes) { VOLUME_HEADER } else { 0 })?.0);
    }
    let mut reader = Reader::default();
    reader.records(&records)?;

    let Named { stamp, chunk: first, .. } = &chunks[0];
    let start = stamp.unwrap_or(first.time);
    let lack = |reason: String| Remark { name: format!("part of the volume of {start}Z"), reason };
    let lacks = Vec::from_iter(lacks(&reader.rays).into_iter().map(lack));
    if reader.rays.is_empty() {
        return Ok(Source { skipped: lacks, ..Source::default() });
    }
    // So that the volume has one time, whichever of its chunks are there.
    reader.start = Some(start);
    let mut source = reader.finish(&first.input, &first.station)?;
    source.skipped.extend(lacks);
    Ok(source)
}

/// What the numbers of a volume's rays show to be absent.
fn lacks(rays: &[(Place, u8)]) -> Vec<String> {
    let mut expected = Place { cut: 1, ray: 1 };
    let mut lacks = Vec::new();
    for &(place, status) in rays {
        if place > expected {
            lacks.push(format!("chunks are missing from {expected} until {place}"));
        }
        expected = place.next(status);
    }
    if rays.last().is_none_or(|&(_, status)| status != END_OF_VOLUME) {
        lacks.push(format!("its last chunks are missing, from {expected} on"));
    }
    lacks
}
