//! gzip or bzip2 around a whole file.

use std::{
    cell::Cell,
    io::{self, BufReader, ErrorKind, Read},
};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Input};

/// A file may unpack to this size whatever its own, since empty fields shrink to almost nothing.
const ALWAYS_ALLOWED_BYTES: u64 = 256 << 20;
const LARGEST_RATIO: u64 = 200;

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Bzip2,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    pub fn unpack(self, input: &Input) -> Result<Input, Error> {
        self.unpack_within(input, ALWAYS_ALLOWED_BYTES)
    }

    fn unpack_within(self, input: &Input, always_allowed: u64) -> Result<Input, Error> {
        let offset = Cell::new(0);
        let packed = BufReader::with_capacity(1 << 16, Packed { input, offset: &offset });
        let (tool, decoder): (_, Box<dyn Read>) = match self {
            Self::Gzip => ("gzip", Box::new(MultiGzDecoder::new(packed))),
            Self::Bzip2 => ("bzip2", Box::new(MultiBzDecoder::new(packed))),
        };
        // By what has been read so far, so that a long bomb is refused as soon as a short one.
        let limit = || always_allowed.max(offset.get() * LARGEST_RATIO);
        let mut unpacked = Limited { decoder, len: 0, limit };
        input.store_alike(&mut unpacked).map_err(|error| match error.downcast::<Error>() {
            Ok(of_input) => of_input,
            Err(error) if error.kind() == ErrorKind::FileTooLarge && unpacked.len > limit() => {
                Error::Unsupported(format!(
                    "it unpacks to over {} MiB and {LARGEST_RATIO} times its size, which is the limit; \
                 unpack it with `{tool} -d` first",
                    always_allowed >> 20
                ))
            }
            Err(error) => match error.kind() {
                ErrorKind::UnexpectedEof => Error::Damaged(format!(
                    "it is cut off: it ends at byte {}, inside its {tool} stream",
                    input.len()
                )),
                ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                    Error::Damaged(format!("its {tool} stream is damaged: {error}"))
                }
                ErrorKind::OutOfMemory => error.into(),
                kind => {
                    io::Error::new(kind, format!("it cannot be unpacked to the temporary folder: {error}"))
                        .into()
                }
            },
        })
    }
}

struct Packed<'a> {
    input: &'a Input,
    offset: &'a Cell<u64>,
}

impl Read for Packed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.input.read_up_to(self.offset.get(), buffer.len()).map_err(io::Error::other)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.offset.update(|offset| offset + bytes.len() as u64);
        Ok(bytes.len())
    }
}

struct Limited<R, F> {
    decoder: R,
    len: u64,
    limit: F,
}

impl<R: Read, F: Fn() -> u64> Read for Limited<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Only the next read fails, so that a page's own room, which is no larger, gives its better advice.
        if self.len > (self.limit)() {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.decoder.read(buffer).inspect(|&len| self.len += len as u64)
    }
}

#[cfg(test)]
mod tests {
    use bzip2::read::BzEncoder;
    use flate2::read::GzEncoder;

    use super::*;

    fn packed(compression: Compression, content: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        match compression {
            Compression::Gzip => {
                GzEncoder::new(content, flate2::Compression::default()).read_to_end(&mut bytes)
            }
            Compression::Bzip2 => BzEncoder::new(content, bzip2::Compression::fast()).read_to_end(&mut bytes),
        }
        .unwrap();
        bytes
    }

    #[test]
    fn unpacking_stops_at_the_limit_however_long_the_file_is() {
        for (compression, remedy) in [(Compression::Gzip, "gzip -d"), (Compression::Bzip2, "bzip2 -d")] {
            let bomb = packed(compression, io::repeat(0).take(1 << 20)).repeat(16);
            assert_eq!(compression.unpack_within(&bomb.clone().into(), 16 << 20).unwrap().len(), 16 << 20);
            // What follows would be reported as damage, if it were reached.
            let long = [bomb, vec![0; 1 << 20]].concat();
            let refusal = compression.unpack_within(&long.into(), 15 << 20).err().unwrap().to_string();
            assert!(refusal.contains("over 15 MiB") && refusal.contains(remedy), "{refusal}");
        }
    }

    #[test]
    fn no_damage_changes_what_is_unpacked() {
        let content: Vec<u8> = (0..600_u32).map(|at| (at * at / 7) as u8).collect();
        for compression in [Compression::Gzip, Compression::Bzip2] {
            let whole = packed(compression, &content[..]);
            for at in 4..whole.len() {
                let cut_off = compression.unpack(&whole[..at].to_vec().into()).err().unwrap().to_string();
                assert!(cut_off.contains(&format!("cut off: it ends at byte {at}")), "{cut_off}");
                let mut damaged = whole.clone();
                damaged[at] ^= 0x11;
                match compression.unpack(&damaged.into()) {
                    Ok(input) => assert_eq!(input.read_up_to(0, 1000).unwrap(), content),
                    Err(error) => assert!(matches!(error, Error::Damaged(_)), "{error}"),
                }
            }
        }
    }
}
