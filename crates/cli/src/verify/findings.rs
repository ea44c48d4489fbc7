//! What is wrong, said once however many files it concerns.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, PoisonError},
};

use anyhow::Result;
use skybrick_convert::walk::MOST_FAULTS;

use super::say;
use crate::report::counted;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The viewer fails, or shows old data.
    Error,
    /// It works, but slowly, late or not for every use.
    Warning,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub severity: Severity,
    /// One a line.
    pub problems: Vec<String>,
    pub remedy: String,
}

impl Finding {
    pub fn error(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Error, problems: vec![problem.into()], remedy: remedy.into() }
    }

    /// With a line for each of the first few.
    pub fn of_files(severity: Severity, mut problems: Vec<String>, remedy: &str) -> Self {
        if problems.len() >= MOST_FAULTS {
            problems.truncate(MOST_FAULTS);
            problems.push("There may be more.".into());
        }
        Self { severity, problems, remedy: remedy.into() }
    }

    pub fn warning(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(problem, remedy) }
    }
}

/// Each with the places where it was found.
#[derive(Default)]
pub struct Findings(Mutex<BTreeMap<Finding, BTreeSet<String>>>);

impl Findings {
    pub fn add(&self, place: &str, finding: Finding) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(finding)
            .or_default()
            .insert(place.into());
    }

    /// Gives the number of errors.
    pub fn print(self) -> Result<usize> {
        let findings = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (Finding { severity, problems, remedy }, places) in &findings {
            let word = if *severity == Severity::Error { "error" } else { "warning" };
            let first = places.first().map_or("", String::as_str);
            let others = match places.len() - 1 {
                0 => String::new(),
                count => format!(" and {}", counted(count, "other")),
            };
            say("")?;
            say(&format!("{word}: {first}{others}"))?;
            problems.iter().try_for_each(|problem| say(&format!("  {problem}")))?;
            say(&format!("  Remedy: {remedy}"))?;
        }
        Ok(findings.keys().filter(|finding| finding.severity == Severity::Error).count())
    }
}
