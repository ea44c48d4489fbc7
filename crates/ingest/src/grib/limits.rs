//! What one file may hold. A constant field takes no room, so a few bytes can describe any amount of work.

use crate::Error;

const MAX_FIELDS: usize = 1 << 20;
/// A 2-D field counts once for each of its surfaces. The fullest files of global models have under a thousand.
const MAX_VARIABLES: usize = 4096;
/// A moving nest has one for each time.
const MAX_GRIDS: usize = 256;
/// A file may have this many values whatever its size.
const ALWAYS_ALLOWED_VALUES: u64 = 1 << 31;
/// An empty radar mosaic in PNG has about a thousand, which is the most that deflate reaches.
const MAX_VALUES_PER_BYTE: u64 = 10_000;

#[derive(Default)]
pub struct Tally {
    pub fields: usize,
    pub variables: usize,
    pub grids: usize,
    pub values: u64,
}

impl Tally {
    pub fn check(&self, file_bytes: u64) -> Result<(), Error> {
        let most_values = ALWAYS_ALLOWED_VALUES.max(file_bytes.saturating_mul(MAX_VALUES_PER_BYTE));
        let excess = if self.fields > MAX_FIELDS {
            format!("{MAX_FIELDS} fields")
        } else if self.variables > MAX_VARIABLES {
            format!("{MAX_VARIABLES} variables")
        } else if self.grids > MAX_GRIDS {
            format!("{MAX_GRIDS} different grids")
        } else if self.values > most_values {
            format!("{most_values} values in {file_bytes} bytes")
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(format!(
            "it has over {excess}, which is the limit; split it into several files"
        )))
    }
}
