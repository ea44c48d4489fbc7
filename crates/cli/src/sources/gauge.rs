//! How far a source's fetching has come, for a page to show.

use std::{
    io::{self, Read},
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::Serialize;

#[derive(Default)]
pub struct Gauge(Mutex<Reading>);

/// In MB.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Reading {
    /// Of all that is to be fetched.
    total_mb: f64,
    /// Of the step or scan in hand, and what has come of that.
    due_mb: f64,
    come_mb: f64,
}

struct Counting<'a, R>(&'a Gauge, R);

impl Gauge {
    fn lock(&self) -> MutexGuard<'_, Reading> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn reading(&self) -> Reading {
        *self.lock()
    }

    pub fn plan(&self, total_mb: f64) {
        self.lock().total_mb = total_mb;
    }

    /// The next step or scan.
    pub fn begin(&self, due_mb: f64) {
        let mut reading = self.lock();
        (reading.due_mb, reading.come_mb) = (due_mb, 0.0);
    }

    pub fn counting(&self, body: impl Read) -> impl Read {
        Counting(self, body)
    }
}

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).inspect(|&count| self.0.lock().come_mb += count as f64 / 1e6)
    }
}
