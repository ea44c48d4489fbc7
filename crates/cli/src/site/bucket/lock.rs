//! Lets one job at a time write to a bucket's site.
//!
//! The lock is a file that is only written on the condition that it has not changed, and is empty
//! while it is free. Its holder keeps changing it. A job that sees it stand still for a whole lease
//! takes it over, so no two clocks need agree.

use std::{
    hash::{BuildHasher, RandomState},
    io,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::client::{ALWAYS, Client, Version};
use crate::{http, report::tell, site::storage::WORK_FOLDER};

const RENEWALS_PER_LEASE: u32 = 6;
const POLL: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
struct Claim {
    /// A random number.
    job: u64,
    lease: Duration,
    renewed: SystemTime,
}

struct Holder {
    client: Arc<Client>,
    claim: Mutex<Claim>,
}

pub struct Lock {
    holder: Arc<Holder>,
    /// The thread ends when the sender is dropped.
    renewer: Option<(Sender<()>, JoinHandle<()>)>,
}

fn path() -> String {
    format!("{WORK_FOLDER}/lock")
}

impl Claim {
    fn of(file: &Version) -> Option<Self> {
        serde_json::from_slice(&file.bytes).ok()
    }
}

impl Lock {
    /// Waits for any other job to end, or for its lease to.
    pub fn take(client: Arc<Client>) -> io::Result<Self> {
        let (job, lease) = (RandomState::new().hash_one(SystemTime::now()), 2 * *http::PATIENCE);
        let mut watched: Option<(String, Instant)> = None;
        let claim = loop {
            let file = client.get(&path())?;
            let is_held = file.as_ref().is_some_and(|file| {
                let Some(other) = Claim::of(file) else { return false };
                if watched.is_none() {
                    tell(&format!("Waiting for another job on {client}"));
                }
                watched.take_if(|(tag, _)| *tag != file.tag);
                watched.get_or_insert_with(|| (file.tag.clone(), Instant::now())).1.elapsed() < other.lease
            });
            let claim = Claim { job, lease, renewed: SystemTime::now() };
            if !is_held && client.swap(&path(), file.as_ref(), &serde_json::to_vec(&claim)?, ALWAYS)? {
                break claim;
            }
            thread::sleep(POLL);
        };
        // This write must be refused. If it is not, it frees the lock.
        if client.swap(&path(), None, &[], ALWAYS)? {
            return Err(io::Error::other(
                "the service ignores conditional writes (If-None-Match), which keep two jobs apart",
            ));
        }

        let holder = Arc::new(Holder { client, claim: Mutex::new(claim) });
        let ((stop, stopped), shared) = (mpsc::channel(), holder.clone());
        let renewer = thread::spawn(move || {
            while stopped.recv_timeout(lease / RENEWALS_PER_LEASE) == Err(RecvTimeoutError::Timeout) {
                // If it goes on failing, `check` will say so.
                shared.renew(&mut shared.claim()).ok();
            }
        });
        Ok(Self { holder, renewer: Some((stop, renewer)) })
    }

    /// Fails unless the lock is this job's for long enough to make a request.
    pub fn check(&self) -> io::Result<()> {
        let mut claim = self.holder.claim();
        // By the wall clock, which also runs while a machine sleeps.
        while !claim.renewed.elapsed().is_ok_and(|age| age < claim.lease / 2) {
            self.holder.renew(&mut claim)?;
        }
        Ok(())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((stop, renewer)) = self.renewer.take() {
            drop(stop);
            renewer.join().ok();
        }
        // Failing that, the lease runs out.
        self.holder.rewrite(self.holder.claim().job, &[]).ok();
    }
}

impl Holder {
    fn claim(&self) -> MutexGuard<'_, Claim> {
        self.claim.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn renew(&self, claim: &mut Claim) -> io::Result<()> {
        let next = Claim { renewed: SystemTime::now(), ..*claim };
        self.rewrite(next.job, &serde_json::to_vec(&next)?)?;
        *claim = next;
        Ok(())
    }

    fn rewrite(&self, job: u64, bytes: &[u8]) -> io::Result<()> {
        let own =
            self.client.get(&path())?.filter(|file| Claim::of(file).is_some_and(|held| held.job == job));
        if own.is_some() && self.client.swap(&path(), own.as_ref(), bytes, ALWAYS)? {
            return Ok(());
        }
        Err(super::overtaken())
    }
}
