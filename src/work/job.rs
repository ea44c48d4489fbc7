//! Long work that goes on where the last update left it: an `async fn` that awaits [`pause`] between its steps.

use std::{
    mem::replace,
    pin::Pin,
    task::{Context, Poll, Waker},
};

use super::TimeBudget;
use crate::error::Wait;

pub enum Job<T> {
    Running(Pin<Box<dyn Future<Output = T>>>),
    Done(T),
}

impl<T: Clone> Job<T> {
    pub fn new(work: impl Future<Output = T> + 'static) -> Self {
        Self::Running(Box::pin(work))
    }

    /// Its result, if the time budget lasts that far.
    pub fn advance(&mut self, time_budget: &mut TimeBudget) -> Result<T, Wait> {
        loop {
            match self {
                Self::Done(result) => return Ok(result.clone()),
                Self::Running(work) => {
                    time_budget.spend()?;
                    if let Poll::Ready(result) = step(work.as_mut()) {
                        *self = Self::Done(result);
                    }
                }
            }
        }
    }
}

fn step<T>(work: Pin<&mut dyn Future<Output = T>>) -> Poll<T> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

/// Ends a step, which should take under a millisecond.
pub fn pause() -> impl Future<Output = ()> {
    let mut is_over = false;
    std::future::poll_fn(move |_| if replace(&mut is_over, true) { Poll::Ready(()) } else { Poll::Pending })
}

/// Takes all steps now.
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = step(work.as_mut()) {
            return result;
        }
    }
}
