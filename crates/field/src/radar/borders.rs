//! Joins the patches of a folded sweep along their borders, the longest first.
//!
//! When two are joined, their borders with a third become one, which is then longer. The one with fewer
//! borders hands them over, so none is moved more than a logarithm of times.

use std::{
    collections::{BinaryHeap, HashMap, hash_map::Entry},
    hash::{BuildHasherDefault, Hasher},
};

/// It bounds the memory. A real sweep has a tenth as many.
const MOST_BORDERS: usize = 1 << 20;
/// The length of border that one doubtful join outweighs.
const CAUTION: f32 = 1.5;
const END: u32 = u32::MAX;

struct Border {
    patches: [u32; 2],
    /// The next border of each patch.
    next: [u32; 2],
    /// 0 once it is gone.
    length: f32,
    /// By how many periods the first patch exceeds the second, summed along the length.
    excess: f32,
}

#[derive(Clone, Copy)]
struct Patch {
    first_border: u32,
    border_count: u32,
    /// With those of all that have joined it.
    gates: u32,
    /// The sum of those gates' folds.
    folds: f32,
    /// The sum of the squared doubts of those joins.
    doubts: f32,
}

impl Patch {
    /// That of most of its gates, as a rule.
    fn usual_fold(&self) -> f32 {
        (self.folds / self.gates as f32).round()
    }
}

/// Where a patch has ended up.
#[derive(Clone, Copy)]
pub(super) struct Joined {
    /// The patch that names its group.
    pub(super) group: u32,
    /// By how many periods it moves, if most gates of the group stay.
    pub(super) fold: i32,
}

pub(super) struct Borders {
    borders: Vec<Border>,
    patches: Vec<Patch>,
    between: HashMap<u64, u32, BuildHasherDefault<Mixer>>,
}

impl Borders {
    /// For patches of so many gates each.
    pub(super) fn new(sizes: &[u32]) -> Self {
        let patches = sizes.len();
        let patch = |&gates| Patch { first_border: END, border_count: 0, gates, folds: 0.0, doubts: 0.0 };
        Self {
            borders: Vec::with_capacity(3 * patches),
            patches: sizes.iter().map(patch).collect(),
            between: HashMap::with_capacity_and_hasher(3 * patches, Default::default()),
        }
    }

    /// Notes a `length` of border along which the first patch is greater by a `step`, in periods.
    pub(super) fn add(&mut self, patches: [u32; 2], length: f32, step: f32) {
        if self.borders.len() < MOST_BORDERS {
            self.extend(patches, length, length * step, self.borders.len() as u32);
        }
    }

    /// Lengthens the border between `patches`, or else makes one in the place `spare`. Gives its place.
    fn extend(&mut self, patches: [u32; 2], length: f32, excess: f32, spare: u32) -> u32 {
        let [a, b] = patches;
        match self.between.entry(u64::from(a.min(b)) << 32 | u64::from(a.max(b))) {
            Entry::Occupied(known) => {
                let border = &mut self.borders[*known.get() as usize];
                border.length += length;
                border.excess += if border.patches[0] == a { excess } else { -excess };
                *known.get()
            }
            Entry::Vacant(vacancy) => {
                vacancy.insert(spare);
                let side = |side: usize| match self.borders.get(spare as usize) {
                    // A border that is handed over stays in the list of the patch beyond it.
                    Some(old) if old.patches[side] == patches[side] => old.next[side],
                    _ => {
                        let patch = &mut self.patches[patches[side] as usize];
                        patch.border_count += 1;
                        std::mem::replace(&mut patch.first_border, spare)
                    }
                };
                let border = Border { patches, next: [0, 1].map(side), length, excess };
                match self.borders.get_mut(spare as usize) {
                    Some(old) => *old = border,
                    None => self.borders.push(border),
                }
                spare
            }
        }
    }

    /// Gives the outcome for each patch, and the largest group.
    pub(super) fn join(mut self) -> (Vec<Joined>, Option<u32>) {
        // The bits of positive numbers are in their order.
        let rank = |length: f32, at: u32| u64::from(length.to_bits()) << 32 | u64::from(!at);
        let mut queue: BinaryHeap<u64> =
            self.borders.iter().zip(0..).map(|(own, at)| rank(own.length, at)).collect();
        let mut joins = Vec::with_capacity(self.patches.len());
        while let Some(longest) = queue.pop() {
            let at = !(longest as u32);
            let Border { patches, length, excess, .. } = self.borders[at as usize];
            if rank(length, at) != longest {
                continue;
            }
            (self.borders[at as usize].length, self.borders[at as usize].excess) = (0.0, 0.0);
            let [a, b] = patches.map(|patch| self.patches[patch as usize].border_count);
            let ([kept, moved], sign) =
                if a >= b { (patches, 1.0) } else { ([patches[1], patches[0]], -1.0) };
            let Some(fold) = self.absorb([kept, moved], length, sign * excess) else { continue };
            joins.push((moved, kept, fold as i32));

            let mut at = self.patches[moved as usize].first_border;
            while at != END {
                let border = &mut self.borders[at as usize];
                let side = usize::from(border.patches[1] == moved);
                let (next, length) = (border.next[side], std::mem::take(&mut border.length));
                if length > 0.0 {
                    let excess = border.excess + if side == 0 { fold } else { -fold } * length;
                    let mut patches = border.patches;
                    patches[side] = kept;
                    let place = self.extend(patches, length, excess, at);
                    if place != at {
                        queue.push(rank(self.borders[place as usize].length, place));
                    }
                }
                at = next;
            }
        }
        let alone = |(patch, group): (&Patch, u32)| Joined { group, fold: -patch.usual_fold() as i32 };
        let mut joined = Vec::from_iter(self.patches.iter().zip(0..).map(alone));
        for (moved, kept, fold) in joins.into_iter().rev() {
            let kept = joined[kept as usize];
            joined[moved as usize] = Joined { fold: kept.fold.saturating_add(fold), ..kept };
        }
        (joined, self.patches.iter().zip(0..).max_by_key(|(patch, _)| patch.gates).map(|(_, group)| group))
    }

    /// Makes the second group part of the first, and gives its fold against that. `None` if they stay apart.
    fn absorb(&mut self, groups: [u32; 2], length: f32, excess: f32) -> Option<f32> {
        let [kept, moved] = groups.map(|group| self.patches[group as usize]);
        let fold = (excess / length).round();
        // From 0 for no step at all to 1 for one of half a period, which may be a fold or not.
        let doubt = 2.0 * (excess / length - fold).abs();
        // Doubtful joins may have carried an error to this border, which must then be long to fold a group.
        let folds_most = fold != kept.usual_fold() - moved.usual_fold();
        if folds_most && length * (1.0 - doubt) < CAUTION * kept.doubts.min(moved.doubts).sqrt() {
            return None;
        }
        self.patches[groups[0] as usize] = Patch {
            doubts: kept.doubts + moved.doubts + doubt * doubt,
            gates: kept.gates + moved.gates,
            folds: kept.folds + moved.folds + fold * moved.gates as f32,
            ..kept
        };
        Some(fold)
    }
}

/// The standard hash would take most of the time.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, number: u64) {
        let product = u128::from(self.0 ^ number) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
