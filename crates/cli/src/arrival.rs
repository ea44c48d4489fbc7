//! A source that `view` fetches in the background, while its page is open.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use serde::Serialize;
use skybrick_bricks::ObjectId;
use skybrick_convert::Upkeep;
use skybrick_field::Time;

use crate::{
    report::{tell, tell_once},
    sources::{Feed, Gauge, Reading},
    view::in_cache,
};

/// Between two looks for a radar's new scans.
const POLL: Duration = Duration::from_secs(20);
/// The same for the forecast beside it, and how much of that is kept.
const FORECAST_POLL: Duration = Duration::from_mins(5);
const KEPT_BESIDE: &str = "12h";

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
        Self::spawn(feed, Self::fetch)
    }

    /// Of a forecast beside observations of a `period`. Without one, it keeps up with them.
    pub fn start_beside(feed: Feed, period: Option<[Time; 2]>) -> Arc<Self> {
        Self::spawn(feed, move |own, feed| own.accompany(feed, period))
    }

    fn spawn(feed: Feed, fetch: impl FnOnce(&Self, Feed) -> Result<()> + Send + 'static) -> Arc<Self> {
        let state = Mutex::new(State { name: feed.name.clone(), ..State::default() });
        let arrival = Arc::new(Self { gauge: feed.gauge(), opening: OnceLock::new(), state });
        let own = arrival.clone();
        thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| fetch(&own, feed)));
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
        let mut outcome = self.fill(&feed, &folder, Upkeep::default());
        while feed.is_live() && self.folder().is_some() {
            self.note(outcome, false);
            thread::sleep(POLL);
            outcome = feed.poll(&folder, None, &mut |event| {
                tell(event);
                Ok(())
            });
        }
        outcome
    }

    fn accompany(&self, mut feed: Feed, period: Option<[Time; 2]>) -> Result<()> {
        feed.cover(period)?;
        let (folder, _) =
            in_cache(&ObjectId::of(format!("{} beside {period:?}", feed.pin()?).as_bytes()).to_string())?;
        // A newer run takes the place of the last, at the times that both have.
        let upkeep = Upkeep { keep: KEPT_BESIDE.parse().ok().filter(|_| period.is_none()), replace: true };
        let mut outcome = self.fill(&feed, &folder, upkeep);
        while period.is_none() && self.folder().is_some() {
            self.note(outcome, false);
            thread::sleep(FORECAST_POLL);
            outcome = feed.cover(None).and_then(|()| self.fill(&feed, &folder, upkeep));
        }
        outcome
    }

    /// It opens with the first step or scan.
    fn fill(&self, feed: &Feed, folder: &Path, upkeep: Upkeep) -> Result<()> {
        let open = || _ = self.opening.set(Ok(folder.into()));
        let arrived = &mut |event: &str| {
            tell(event);
            open();
            Ok(())
        };
        feed.fill(folder, upkeep, self.folder().is_none(), arrived).map(|()| open())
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
