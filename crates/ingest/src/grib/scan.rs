//! Finds the messages in a file, reading little but their headers.

use std::ops::Range;

use memchr::memmem;

use crate::{Error, Input};

/// One read usually holds all the headers of a message.
const WINDOW: usize = 4096;
/// The length of "GRIB" and the octets up to the edition.
const INDICATOR: usize = 8;

/// Where in `bytes` a message starts. Bulletin headers or padding may come first.
pub fn find_indicator(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, b"GRIB").find(|start| matches!(bytes.get(start + INDICATOR - 1), Some(1 | 2)))
}

pub struct Scanner {
    input: Input,
    window: Vec<u8>,
    window_start: u64,
}

impl Scanner {
    pub fn new(input: Input) -> Self {
        Self { input, window: Vec::new(), window_start: 0 }
    }

    pub fn len(&self) -> u64 {
        self.input.len()
    }

    pub fn bytes(&mut self, range: Range<u64>) -> Result<&[u8], Error> {
        self.check_reach(range.end)?;
        let len = (range.end - range.start) as usize;
        if range.start < self.window_start || range.end > self.window_start + self.window.len() as u64 {
            self.window = self.input.read_up_to(range.start, len.max(WINDOW))?;
            self.window_start = range.start;
        }
        Ok(&self.window[(range.start - self.window_start) as usize..][..len])
    }

    /// Where the first message at or after `from` starts.
    pub fn next_message(&mut self, mut from: u64) -> Result<Option<u64>, Error> {
        let (len, mut reach) = (self.input.len(), INDICATOR as u64 * 2);
        loop {
            let end = len.min(from + reach);
            let bytes = self.bytes(from..end)?;
            if let Some(start) = find_indicator(bytes) {
                return Ok(Some(from + start as u64));
            }
            if end == len {
                // The first octets of a message that is cut off.
                let tail = bytes.len().saturating_sub(INDICATOR - 1);
                let starts = |&at: &usize| bytes[at..].iter().zip(b"GRIB").all(|(a, b)| a == b);
                let start = (tail..bytes.len()).find(|at| starts(at) && (*at == 0 || bytes.len() - at >= 4));
                return Ok(start.map(|start| from + start as u64));
            }
            (from, reach) = (end - INDICATOR as u64, 1 << 16);
        }
    }

    pub fn has_end_mark(&mut self, end: u64) -> Result<bool, Error> {
        Ok(self.bytes(end.saturating_sub(4)..end)? == b"7777")
    }

    /// Checks that the message which claims to end at `end` does.
    pub fn check_end(&mut self, end: u64) -> Result<(), Error> {
        if !self.has_end_mark(end)? {
            return Err(Error::Damaged(format!("its end mark is not at byte {end}, where its length says")));
        }
        Ok(())
    }

    pub fn check_reach(&self, end: u64) -> Result<(), Error> {
        let len = self.input.len();
        if end > len {
            return Err(Error::Damaged(format!(
                "the file is cut off: it ends at byte {len}, but should reach byte {end}"
            )));
        }
        Ok(())
    }
}
