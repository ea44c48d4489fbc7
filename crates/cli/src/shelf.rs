//! The packs that have come whole, kept so that their other parts need not be fetched again.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use skybrick_bricks::{Fetch, Kind};

/// Of each row.
const MOST_BYTES: usize = 256 << 20;
const MOST_PACKS: usize = 1024;

/// Each with its address; the one that was used last comes first.
type Row = VecDeque<(String, Arc<Vec<u8>>)>;

/// The packs that came for an index have a row of their own, lest those of mere bricks push them out.
#[derive(Default)]
pub struct Shelf(Mutex<[Row; 2]>);

impl Shelf {
    /// Answers a request to the file at `address`. `fetch` gives its range, or the whole file.
    pub fn read(
        &self,
        address: &str,
        request: &Fetch,
        fetch: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        let Some(range) = &request.range else { return fetch() };
        let pack = match self.find(address) {
            Some(pack) => pack,
            None => {
                let bytes = fetch()?;
                if bytes.len() == range.len() {
                    return Ok(bytes);
                }
                self.keep(address, bytes, request.objects.iter().all(|(_, kind)| *kind == Kind::Brick))
            }
        };
        Ok(pack.get(range.start as usize..range.end as usize).unwrap_or(&pack).to_vec())
    }

    fn rows(&self) -> MutexGuard<'_, [Row; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, address: &str) -> Option<Arc<Vec<u8>>> {
        self.rows().iter_mut().find_map(|row| {
            let found = row.remove(row.iter().position(|(own, _)| own == address)?)?;
            row.push_front(found);
            Some(row[0].1.clone())
        })
    }

    fn keep(&self, address: &str, bytes: Vec<u8>, is_for_bricks: bool) -> Arc<Vec<u8>> {
        let (pack, mut rows) = (Arc::new(bytes), self.rows());
        let row = &mut rows[usize::from(is_for_bricks)];
        row.push_front((address.into(), pack.clone()));
        while row.len() > MOST_PACKS || row.iter().map(|(_, pack)| pack.len()).sum::<usize>() > MOST_BYTES {
            row.pop_back();
        }
        pack
    }
}
