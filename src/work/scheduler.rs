//! Shares one update's time among the jobs that want it.

use super::{Job, TimeBudget};
use crate::error::Wait;

#[derive(Default)]
pub struct Scheduler {
    pub budget: TimeBudget,
    put_off_before: bool,
    /// Each step of a drag asks for other jobs, so none that was put off would ever end.
    pub is_interactive: bool,
}

impl Scheduler {
    /// Whether work was put off, so that another round must follow though nothing arrives.
    pub fn has_work(&self) -> bool {
        self.budget.has_put_off || self.put_off_before
    }

    pub fn advance<T: Clone>(&mut self, job: &mut Job<T>) -> Result<T, Wait> {
        self.budget.is_lifted = self.is_interactive;
        let result = job.advance(&mut self.budget);
        self.budget.is_lifted = false;
        result
    }

    pub fn end_round(&mut self) {
        self.put_off_before = std::mem::take(&mut self.budget).has_put_off;
    }
}
