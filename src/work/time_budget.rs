//! Spreads long work over several updates, so that none blocks a page.

use crate::error::Wait;

/// By the clock, since code that a browser has not yet optimised is ten times as slow as later.
const MS_PER_UPDATE: f64 = 8.0;

#[derive(Default)]
pub struct TimeBudget {
    start_ms: Option<f64>,
    pub has_put_off: bool,
    /// For work that must not wait.
    pub is_lifted: bool,
}

impl TimeBudget {
    /// Allows one more step, unless this update has done enough.
    pub fn spend(&mut self) -> Result<(), Wait> {
        let now = clock::now_ms();
        if now - *self.start_ms.get_or_insert(now) >= MS_PER_UPDATE && !self.is_lifted {
            self.has_put_off = true;
            return Err(Wait::Pending);
        }
        Ok(())
    }
}

#[cfg(target_arch = "wasm32")]
mod clock {
    pub fn now_ms() -> f64 {
        js_sys::Date::now()
    }
}

/// Natively nobody is blocked, so it stands still.
#[cfg(not(target_arch = "wasm32"))]
pub mod clock {
    use std::cell::Cell;

    thread_local! {
        static NOW_MS: Cell<f64> = const { Cell::new(0.0) };
        static STEP_MS: Cell<f64> = const { Cell::new(0.0) };
    }

    /// For tests: from now on, each step of work on this thread counts as that long.
    pub fn set_step_ms(ms: f64) {
        STEP_MS.set(ms);
    }

    pub(super) fn now_ms() -> f64 {
        NOW_MS.replace(NOW_MS.get() + STEP_MS.get())
    }
}
