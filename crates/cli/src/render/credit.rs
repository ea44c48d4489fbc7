//! The providers of the datasets that a picture was drawn from. `web/ui/credit.js` has the same words.

use std::{cell::RefCell, collections::BTreeSet};

use skybrick_bricks::Manifest;

/// Each provider's credit and terms.
#[derive(Default)]
pub struct Credits(RefCell<BTreeSet<(String, String)>>);

impl Credits {
    pub fn note(&self, manifest: &[u8]) {
        let provider = Manifest::parse(manifest).ok().and_then(|manifest| manifest.provider);
        let credited = provider.filter(|provider| !provider.credit.is_empty());
        self.0.borrow_mut().extend(credited.map(|provider| (provider.credit, provider.terms)));
    }

    /// Empty without any provider.
    pub fn line(&self) -> String {
        let mut names = Vec::from_iter(self.0.borrow().iter().map(|(credit, _)| credit.clone()));
        names.dedup();
        if names.is_empty() { String::new() } else { format!("Data (modified): {}", names.join("; ")) }
    }

    /// Likewise.
    pub fn notice(&self) -> String {
        Vec::from_iter(self.0.borrow().iter().map(|(credit, terms)| format!("{credit}. {terms}"))).join("\n")
    }
}
