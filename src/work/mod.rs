//! Long work, cut into steps so that no update blocks its host.

mod job;
mod scheduler;
mod time_budget;

pub use job::{Job, at_once, pause};
pub use scheduler::Scheduler;
pub use time_budget::TimeBudget;
#[cfg(not(target_arch = "wasm32"))]
pub use time_budget::clock::set_step_ms;
