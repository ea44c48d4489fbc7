//! Packs boxes into one 3-D texture: in shelves along z, and within a shelf along y. A coarse backdrop
//! then takes a strip beside the finer region, and not a second box of its size.

/// WebGPU's default limit on each side of a 3-D texture. WebGL2 promises only 256.
pub const MAX_SIDE: usize = 2048;

/// The place of one box. It spans the texture along x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtlasSlot {
    /// Both are along y and z.
    pub origin: [usize; 2],
    pub room: [usize; 2],
}

pub struct AtlasLayout {
    pub shape: [usize; 3],
    pub slots: Vec<AtlasSlot>,
}

impl AtlasLayout {
    /// Its shelves are as high as the tallest box, alone or with one other: whichever wastes least.
    pub fn of(boxes: &[[usize; 3]]) -> Self {
        let tallest = boxes.iter().map(|shape| shape[1]).max().unwrap_or(1);
        let others = boxes.iter().map(|shape| shape[1]).filter(|&y| y < tallest && tallest + y <= MAX_SIDE);
        let layouts = [0].into_iter().chain(others).map(|other| Self::shelved(boxes, tallest + other));
        layouts.min_by_key(Self::texels).expect("the first is always there")
    }

    fn shelved(boxes: &[[usize; 3]], height: usize) -> Self {
        let mut layout = Self { shape: [1, height, 0], slots: Vec::new() };
        // What is left of each shelf.
        let (mut shelves, mut left) = (Vec::<AtlasSlot>::new(), boxes.to_vec());
        while let Some(deepest) = (0..left.len()).max_by_key(|&n| (left[n][2], left[n][1])) {
            let [x, y, z] = left.swap_remove(deepest);
            let at = shelves.iter().position(|shelf| shelf.room[0] >= y).unwrap_or_else(|| {
                shelves.push(AtlasSlot { origin: [0, layout.shape[2]], room: [height, z] });
                layout.shape[2] += z;
                shelves.len() - 1
            });
            let shelf = &mut shelves[at];
            layout.slots.push(AtlasSlot { origin: shelf.origin, room: [y, shelf.room[1]] });
            (shelf.origin[0], shelf.room[0]) = (shelf.origin[0] + y, shelf.room[0] - y);
            layout.shape[0] = layout.shape[0].max(x);
        }
        layout.shape[2] = layout.shape[2].max(1);
        layout
    }

    /// With up to that many `copies` of each atlas slot, as far as a texture can hold them.
    pub fn repeated(mut self, copies: usize) -> Self {
        let (own, depth) = (self.slots.len(), self.shape[2]);
        for _ in 1..copies.min(MAX_SIDE / depth) {
            self.slots.extend_from_within(self.slots.len() - own..);
            self.slots.iter_mut().rev().take(own).for_each(|slot| slot.origin[1] += depth);
            self.shape[2] += depth;
        }
        self
    }

    /// `usize::MAX` if no texture can hold it.
    pub fn texels(&self) -> usize {
        let is_possible = self.shape.iter().all(|&side| side <= MAX_SIDE);
        if is_possible { self.shape.into_iter().fold(1, usize::saturating_mul) } else { usize::MAX }
    }
}

#[cfg(test)]
mod tests {
    use super::AtlasLayout;

    #[test]
    fn a_backdrop_takes_a_strip() {
        let layout = AtlasLayout::of(&[[400, 200, 64], [900, 700, 96], [400, 200, 64], [900, 700, 96]]);
        assert_eq!(layout.shape, [900, 900, 192]);
        assert_eq!(AtlasLayout::of(&[[500, 400, 32], [500, 390, 256]]).shape, [500, 400, 288]);
    }

    #[test]
    fn each_box_has_its_own_place() {
        let mut random = fastrand::Rng::with_seed(3);
        for count in 0..24 {
            let boxes: Vec<_> =
                (0..count).map(|_| [900, 1500, 40].map(|most| random.usize(1..most))).collect();
            let AtlasLayout { shape, slots } = AtlasLayout::of(&boxes).repeated(2);
            assert_eq!(slots.len(), 2 * count);
            for (n, a) in slots.iter().enumerate() {
                assert!((0..2).all(|axis| a.origin[axis] + a.room[axis] <= shape[axis + 1]));
                let meets = |b: &super::AtlasSlot| {
                    (0..2).all(|axis| {
                        a.origin[axis] < b.origin[axis] + b.room[axis]
                            && b.origin[axis] < a.origin[axis] + a.room[axis]
                    })
                };
                assert!(!slots[..n].iter().any(meets));
            }
            for [x, y, z] in boxes {
                assert!(x <= shape[0] && slots.iter().any(|slot| slot.room[0] == y && slot.room[1] >= z));
            }
        }
    }
}
