//! Runs the command at another time than now.

use std::{fs, process::Command};

use jiff::{SignedDuration, Timestamp};

use crate::{provider::Provider, support::Scratch};

/// So many minutes after noon on 2020-03-01, from which the radar's volumes count.
pub fn minute(number: u32) -> Timestamp {
    "2020-03-01T12:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(number.into())
}

impl Scratch {
    /// With `clock.c` compiled.
    pub fn with_clock() -> Self {
        let scratch = Self::new();
        scratch.compile("clock", include_bytes!("clock.c"));
        scratch
    }

    pub fn set_clock(&self, time: Timestamp) {
        self.write("clock.new", time.as_second().to_string().as_bytes());
        fs::rename(self.path("clock.new"), self.path("clock")).unwrap();
    }

    pub fn clocked(&self, provider: &Provider, words: &str) -> Command {
        let mut command = self.command(&format!("{words} --mirror {}", provider.url));
        command.env("LD_PRELOAD", self.path("clock.so")).env("CLOCK", self.path("clock"));
        command
    }
}
