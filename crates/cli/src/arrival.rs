//! A source that `view` fetches in the background, while its page is open.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use serde::Serialize;
use skybrick_bricks::ObjectId;
use skybrick_convert::Upkeep;

use crate::{
    report::{tell, tell_once},
    sources::{Feed, Gauge, Reading},
    view::in_cache,
};

/// Between two looks for a radar's new scans.
const POLL: Duration = Duration::from_secs(20);

pub struct Arrival {
    gauge: Arc<Gauge>,
    /// The dataset, once it has something to show, or else why it never will.
    opening: OnceLock<Result<PathBuf, String>>,
    state: Mutex<State>,
}

/// What the page is told.
#[derive(Clone, Default, Serialize)]
pub struct State {
    name: String,
    is_open: bool,
    pub has_ended: bool,
    /// Why the last look has failed.
    error: Option<String>,
    #[serde(flatten)]
    reading: Reading,
}

impl Arrival {
    pub fn start(feed: Feed) -> Arc<Self> {
        let state = Mutex::new(State { name: feed.name.clone(), ..State::default() });
        let arrival = Arc::new(Self { gauge: feed.gauge(), opening: OnceLock::new(), state });
        let own = arrival.clone();
        thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| own.fetch(feed)));
            own.note(outcome.unwrap_or_else(|_| Err(anyhow!("the fetching has crashed"))), true);
        });
        arrival
    }

    /// Until there is something to show. The rest goes on arriving.
    pub fn wait(&self) -> Result<PathBuf> {
        self.opening.wait().clone().map_err(anyhow::Error::msg)
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.opening.get()?.clone().ok()
    }

    pub fn state(&self) -> State {
        let state = self.lock().clone();
        State { is_open: self.folder().is_some(), reading: self.gauge.reading(), ..state }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A live radar's ends only if it could not be opened.
    fn fetch(&self, feed: Feed) -> Result<()> {
        let mut feed = if feed.is_live() { feed.kept_current() } else { feed };
        let (folder, _) = in_cache(&ObjectId::of(feed.pin()?.as_bytes()).to_string())?;
        let open = || _ = self.opening.set(Ok(folder.clone()));
        let arrived = &mut |event: &str| {
            tell(event);
            open();
            Ok(())
        };
        let mut outcome = feed.fill(&folder, Upkeep::default(), true, arrived).map(|()| open());
        while feed.is_live() && self.folder().is_some() {
            self.note(outcome, false);
            thread::sleep(POLL);
            outcome = feed.poll(&folder, None, arrived);
        }
        outcome
    }

    fn note(&self, outcome: Result<()>, has_ended: bool) {
        let error = outcome.err().map(|fault| format!("{fault:#}"));
        // Before the opening, whoever waits for that tells it.
        if let Some(error) = &error
            && self.opening.set(Err(error.clone())).is_err()
        {
            tell_once(format!("error: {error}"));
        }
        let mut state = self.lock();
        (state.error, state.has_ended) = (error, has_ended);
    }
}
