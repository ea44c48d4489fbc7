//! What people are told on standard error.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    io::{self, Write},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use skybrick_ingest::Remark;

const NAMES_SHOWN: usize = 12;
const BAR_LENGTH: u64 = 1_000_000_000;

static IS_LOG: AtomicBool = AtomicBool::new(false);

/// Whether a letter can steer a terminal, begin a line or reorder what stands after it.
pub fn is_steering(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Names come from files and hosts, and must stay text on one line.
pub fn printable(line: &str) -> String {
    let plain = |letter: char| if letter.is_whitespace() { ' ' } else { '\u{fffd}' };
    line.chars().map(|letter| if is_steering(letter) { plain(letter) } else { letter }).collect()
}

/// Prints a line on standard error. A log on a full disk is no reason to fail.
pub fn tell(line: &str) {
    let time = IS_LOG.load(Ordering::Relaxed).then(|| Timestamp::now().strftime("%FT%TZ ").to_string());
    writeln!(io::stderr(), "{}{}", time.unwrap_or_default(), printable(line)).ok();
}

/// From now on, each line begins with the time.
pub fn begin_log() {
    IS_LOG.store(true, Ordering::Relaxed);
}

/// As [`tell`], unless the same line has been lately. Each step of a source brings the same remarks.
pub fn tell_once(line: String) {
    const REMEMBERED: usize = 256;
    static TOLD: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());
    let mut told = TOLD.lock().unwrap_or_else(PoisonError::into_inner);
    if !told.contains(&line) {
        tell(&line);
        told.truncate(REMEMBERED);
        told.push_front(line);
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One line for each reason.
pub fn summary(heading: &str, remarks: &BTreeSet<Remark>) -> Vec<String> {
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    remarks.iter().for_each(|item| by_reason.entry(&item.reason).or_default().push(&item.name));
    let line = |(reason, names): (&str, Vec<&str>)| {
        let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
        let more = if names.len() > NAMES_SHOWN {
            format!(" and {} more", names.len() - NAMES_SHOWN)
        } else {
            String::new()
        };
        format!("{heading} {shown}{more}: {reason}")
    };
    by_reason.into_iter().map(line).collect()
}

/// A progress bar, which shows only on a terminal and is cleared when dropped.
pub struct Progress {
    bar: ProgressBar,
    activity: Mutex<&'static str>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:>10} {wide_bar} {percent:>3}% {elapsed:>4}")
            .expect("a sound template");
        let bar = ProgressBar::new(BAR_LENGTH).with_style(style).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self { bar, activity: Mutex::new("") }
    }

    /// Another `share` of `activity` is done.
    pub fn advance(&self, activity: &'static str, share: f64) {
        let mut current = self.activity.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut *current, activity) != activity {
            self.bar.set_position(0);
            self.bar.set_message(activity);
        }
        self.bar.inc((share * BAR_LENGTH as f64) as u64);
    }
}
