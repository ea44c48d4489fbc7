//! Spreads long work over several updates, so that none blocks a page.

use crate::error::Wait;

/// Work is counted, since there is no clock: one unit is about a nanosecond of native code. A browser
/// takes up to three times as long.
const WORK_PER_UPDATE: usize = 5_000_000;

#[derive(Default)]
pub struct Allowance {
    spent: usize,
    pub has_put_off: bool,
    /// For work that must not wait.
    pub is_lifted: bool,
}

impl Allowance {
    /// Allows `work`, unless this update has done enough.
    pub fn spend(&mut self, work: usize) -> Result<(), Wait> {
        if self.spent >= WORK_PER_UPDATE && !self.is_lifted {
            self.has_put_off = true;
            return Err(Wait::Pending);
        }
        self.spent += work.min(WORK_PER_UPDATE);
        Ok(())
    }
}
