//! Long work, cut into steps so that no update blocks its host.

mod allowance;
mod job;

pub use allowance::Allowance;
#[cfg(not(target_arch = "wasm32"))]
pub use allowance::clock::set_step_ms;
pub use job::{Job, at_once, pause};
