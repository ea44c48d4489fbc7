//! GRIB, editions 1 and 2.
//!
//! Opening a file reads only the headers of its messages. Each field becomes a [`Stack`] of one
//! level, which is decoded when it is read. A height above the ground becomes a 2-D field too.

mod catalogue;
mod edition1;
mod edition2;
mod geometry;
mod grid_section;
mod level;
mod limits;
mod meshes;
pub(crate) mod mrms;
mod octets;
mod parameter;
mod quantity;
mod record;
mod scan;
mod surfaces;
mod thinned;
mod unpack;

pub use self::meshes::MeshFile;
use self::{catalogue::Catalogue, record::Record, scan::Scanner};
pub(crate) use self::{meshes::join as join_meshes, record::label as time_label};
#[cfg(doc)]
use crate::Stack;
use crate::{Error, Input, Source};

/// Whether a message starts near the start of `input`. Other formats may hold the same bytes, so
/// ask this last.
pub fn recognises(input: &Input) -> Result<bool, Error> {
    Ok(scan::find_indicator(&input.read_up_to(0, 1 << 16)?).is_some())
}

pub fn read(input: Input) -> Result<Source, Error> {
    read_into(input.clone(), Catalogue::new(input))
}

fn read_into(input: Input, mut catalogue: Catalogue) -> Result<Source, Error> {
    let (mut scanner, mut end, mut number) = (Scanner::new(input), 0, 0);
    loop {
        let next = scanner.next_message(end)?;
        let passed = end..next.unwrap_or(scanner.len());
        // Unlike padding or a bulletin's header, a message that has lost its start still has its end.
        if passed.end - passed.start >= 4 && scanner.has_end_mark(passed.end)? {
            catalogue.note_unread(passed);
        }
        let Some(start) = next else { return catalogue.finish() };
        number += 1;
        let message = Message { number, start };
        let add = |record| catalogue.add(record, message);
        end = read_message(&mut scanner, start, add).map_err(|error| message.blame(error))?;
    }
}

/// Hands each field of the message at `start` to `add`, and gives its end.
fn read_message(
    scanner: &mut Scanner,
    start: u64,
    mut add: impl FnMut(Record) -> Result<(), Error>,
) -> Result<u64, Error> {
    if scanner.bytes(start..start + 8)?[7] == 1 {
        let (record, end) = edition1::read_message(scanner, start)?;
        add(record).map(|()| end)
    } else {
        edition2::read_message(scanner, start, add)
    }
}

/// A message's place in its file.
#[derive(Clone, Copy)]
struct Message {
    number: usize,
    start: u64,
}

impl Message {
    fn blame(self, error: Error) -> Error {
        match error {
            Error::Damaged(why) => {
                Error::Damaged(format!("in GRIB message {}, from byte {}: {why}", self.number, self.start))
            }
            other => other,
        }
    }
}
