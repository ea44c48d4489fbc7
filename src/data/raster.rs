//! Samples on a mesh, and their isolines. Positions are fractional indices.

use glam::DVec2;

use crate::work::pause;

/// Row by row; NaN is missing.
pub struct Raster {
    pub size: [usize; 2],
    pub values: Vec<f32>,
    /// Neighbours that differ by more have no values between them, as at a Doppler velocity's fold.
    pub jump: f64,
}

/// A line's level, as an index, and its points. A closed line ends where it begins.
pub type Isoline = (usize, Vec<DVec2>);

pub type Exact<'a> = Option<&'a dyn Fn(DVec2) -> f64>;

/// More pieces than this would only blacken the picture.
const MOST_PIECES: usize = 300_000;

impl Raster {
    pub async fn new(size: [usize; 2], jump: f64, at: &mut dyn FnMut([usize; 2]) -> f64) -> Self {
        let mut values = Vec::with_capacity(size[0] * size[1]);
        for j in 0..size[1] {
            values.extend((0..size[0]).map(|i| at([i, j]) as f32));
            pause().await;
        }
        Self { size, jump, values }
    }

    /// The last point's position.
    pub fn last(&self) -> DVec2 {
        DVec2::from(self.size.map(|count| (count - 1) as f64))
    }

    /// Bilinear, and missing outside or if a point that has weight is.
    pub fn at(&self, position: DVec2) -> f64 {
        // It runs for each pixel of a flat section, and a build for size inlines only plain arithmetic.
        let (DVec2 { x, y }, [nx, ny]) = (position, self.size);
        if !(x >= 0.0 && y >= 0.0 && x <= (nx - 1) as f64 && y <= (ny - 1) as f64) {
            return f64::NAN;
        }
        let (i, j, values) = (x as usize, y as usize, &self.values[..]);
        let (across, up) = (x - i as f64, y - j as f64);
        let mix = |a: f64, b: f64, share: f64| {
            a + (b - a) * if (b - a).abs() > self.jump { share.round() } else { share }
        };
        let along = |n: usize| mix(values[n] as f64, values[n + (across > 0.0) as usize] as f64, across);
        mix(along(j * nx + i), along((j + (up > 0.0) as usize) * nx + i), up)
    }

    /// Catmull and Rom's cubic, which has no kinks between the cells. It keeps within the range of the four
    /// points around, so it makes no extremes. `None` beside an edge or a missing point.
    pub fn smooth_at(&self, position: DVec2) -> Option<f64> {
        let ([nx, ny], cell) = (self.size, position.floor());
        let [i, j] = [cell.x as usize, cell.y as usize];
        if i < 1 || j < 1 || i + 2 >= nx || j + 2 >= ny {
            return None;
        }
        let cubic = |[a, b, c, d]: [f64; 4], t: f64| {
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        let row = |j: usize| [i - 1, i, i + 1, i + 2].map(|i| f64::from(self.values[j * nx + i]));
        let rows @ [_, [_, a, b, _], [_, c, d, _], _] = [row(j - 1), row(j), row(j + 1), row(j + 2)];
        let value = cubic(rows.map(|row| cubic(row, position.x - cell.x)), position.y - cell.y);
        (!value.is_nan()).then(|| value.clamp(a.min(b).min(c.min(d)), a.max(b).max(c.max(d))))
    }

    /// By how much the four points around a position differ.
    pub fn rise_around(&self, position: DVec2) -> f64 {
        let [nx, ny] = self.size;
        let n = (position.y as usize).min(ny - 2) * nx + (position.x as usize).min(nx - 2);
        let (a, b, c, d) = (self.values[n], self.values[n + 1], self.values[n + nx], self.values[n + nx + 1]);
        f64::from(a.max(b).max(c.max(d)) - a.min(b).min(c.min(d)))
    }

    /// The least and the greatest value; they descend if there is none.
    pub fn range(&self) -> [f64; 2] {
        let widen = |[low, high]: [f32; 2], &value: &f32| [low.min(value), high.max(value)];
        self.values.iter().fold([f32::MAX, f32::MIN], widen).map(f64::from)
    }

    /// The lines at each of the ascending `levels`, unless there are too many to draw. A field that
    /// is not linear between the points gives its `exact` values.
    pub async fn isolines(&self, levels: &[f64], exact: Exact<'_>) -> Option<Vec<Isoline>> {
        let (mut pieces, mut room) = (vec![Vec::new(); levels.len()], MOST_PIECES);
        let (nx, mut bands) = (self.size[0], Vec::with_capacity(self.values.len()));
        for (j, row) in self.values.chunks(nx).enumerate() {
            bands.extend(row.iter().map(|&value| levels.partition_point(|&level| level <= value.into())));
            for n in j.saturating_sub(1) * nx..(j * nx).saturating_sub(1) {
                let corners = [n, n + 1, n + nx + 1, n + nx];
                let [a, b, c, d] = [bands[n], bands[n + 1], bands[n + nx + 1], bands[n + nx]];
                let is_whole = |side: usize| {
                    f64::from(self.values[corners[side]] - self.values[corners[(side + 1) % 4]]).abs()
                        <= self.jump
                };
                let crossed = a.min(b).min(c.min(d))..a.max(b).max(c.max(d));
                if crossed.is_empty() || !(0..4).all(is_whole) {
                    continue;
                }
                room = room.checked_sub(crossed.len())?;
                for level in crossed {
                    self.cross_cell(corners, levels[level], &mut pieces[level]);
                }
            }
            pause().await;
        }
        let mut starting_at = vec![NONE; 2 * self.values.len()];
        let mut lines = Vec::new();
        for (level, pieces) in pieces.iter().enumerate() {
            for edges in join(pieces, &mut starting_at) {
                let points = edges.iter().map(|&edge| self.crossing(edge, levels[level], exact));
                lines.push((level, points.collect()));
                if exact.is_some() {
                    pause().await;
                }
            }
            pause().await;
        }
        Some(lines)
    }

    /// Marching squares. A piece runs from one edge to another, with the higher values on its left.
    /// Edge `2n` leads from point `n` along x, and edge `2n + 1` along y.
    fn cross_cell(&self, corners: [usize; 4], level: f64, pieces: &mut Vec<[usize; 2]>) {
        let above = corners.map(|corner| f64::from(self.values[corner]) - level);
        let edges = [2 * corners[0], 2 * corners[1] + 1, 2 * corners[3], 2 * corners[0] + 1];
        let is_high = |corner: usize| above[corner % 4] >= 0.0;
        for from in (0..4).filter(|&side| is_high(side) && !is_high(side + 1)) {
            // At a saddle, the bilinear surface tells whether the high corners are joined.
            let are_joined =
                above[from] * above[(from + 2) % 4] >= above[(from + 1) % 4] * above[(from + 3) % 4];
            let mut sides = if are_joined { [1, 2, 3] } else { [3, 2, 1] }.into_iter().map(|n| from + n);
            let to = sides.find(|&side| !is_high(side) && is_high(side + 1));
            pieces.extend(to.map(|to| [edges[from], edges[to % 4]]));
        }
    }

    fn crossing(&self, edge: usize, level: f64, exact: Exact) -> DVec2 {
        let (n, nx) = (edge / 2, self.size[0]);
        let (step, direction) = if edge.is_multiple_of(2) { (1, DVec2::X) } else { (nx, DVec2::Y) };
        let [a, b] = [n, n + step].map(|n| f64::from(self.values[n]));
        let start = DVec2::new((n % nx) as f64, (n / nx) as f64);
        let Some(exact) = exact else { return start + direction * (level - a) / (b - a) };
        (2..8).fold(start + direction / 2.0, |point, halvings| {
            let is_short = (exact(point) >= level) == (a >= level);
            point + direction * if is_short { 1.0 } else { -1.0 } / f64::from(1 << halvings)
        })
    }
}

const NONE: u32 = u32::MAX;

/// Chains pieces into lists of edges. `starting_at` is scratch space, and is left as it was.
fn join(pieces: &[[usize; 2]], starting_at: &mut [u32]) -> Vec<Vec<usize>> {
    for (n, [from, _]) in pieces.iter().enumerate() {
        starting_at[*from] = n as u32;
    }
    let mut follows = vec![false; pieces.len()];
    for next in pieces.iter().map(|[_, to]| starting_at[*to]).filter(|&next| next != NONE) {
        follows[next as usize] = true;
    }
    // Open lines go first, from their heads. What is left then is rings.
    let heads = pieces.iter().zip(follows).filter(|(_, follows)| !follows).map(|(piece, _)| piece);
    let mut lines = Vec::new();
    for &[first, _] in heads.chain(pieces) {
        let (mut line, mut edge) = (vec![first], first);
        while let Some(piece) = pieces.get(std::mem::replace(&mut starting_at[edge], NONE) as usize) {
            edge = piece[1];
            line.push(edge);
        }
        if line.len() > 1 {
            lines.push(line);
        }
    }
    lines
}

/// Cuts each corner, by less than half of the pieces that meet there.
pub fn rounded(line: &[DVec2]) -> Vec<DVec2> {
    let (first, last) = (line[0], line[line.len() - 1]);
    let cuts = line.windows(2).flat_map(|piece| [0.25, 0.75].map(|share| piece[0].lerp(piece[1], share)));
    let mut points: Vec<DVec2> = (first != last).then_some(first).into_iter().chain(cuts).collect();
    points.push(if first == last { points[0] } else { last });
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::at_once;

    fn raster(size: [usize; 2], formula: fn(DVec2) -> f64) -> Raster {
        at_once(Raster::new(size, 100.0, &mut |index| formula(index.map(|i| i as f64).into())))
    }

    #[test]
    fn the_isolines_of_a_cone_are_circles_and_stop_at_the_edge() {
        const CENTRE: DVec2 = DVec2::new(20.3, 14.6);
        let radii = [5.0, 12.0, 17.0];
        let lines = at_once(raster([41, 31], |at| at.distance(CENTRE)).isolines(&radii, None)).unwrap();
        let closed: Vec<_> =
            lines.iter().map(|(level, line)| (*level, line.first() == line.last())).collect();
        assert_eq!(closed, [(0, true), (1, true), (2, false), (2, false)]);
        for (level, line) in lines {
            assert!(rounded(&line).iter().all(|point| (point.distance(CENTRE) - radii[level]).abs() < 0.07));
        }
    }

    #[test]
    fn no_line_enters_or_rims_a_hole() {
        let lines = at_once(
            raster([9, 9], |at| if at == DVec2::splat(4.0) { f64::NAN } else { at.x }).isolines(&[4.5], None),
        )
        .unwrap();
        let spans: Vec<_> = lines.iter().map(|(_, line)| [line[0], line[line.len() - 1]]).collect();
        assert_eq!(spans, [[3.0, 0.0], [8.0, 5.0]].map(|ends| ends.map(|y| DVec2::new(4.5, y))));
    }

    #[test]
    fn a_fold_makes_no_zero_line() {
        let folded = raster([4, 2], |at| if at.x < 1.5 { 90.0 } else { -90.0 });
        assert_eq!(at_once(folded.isolines(&[0.0], None)), Some(vec![]));
        assert_eq!([1.4, 1.6].map(|x| folded.at(DVec2::new(x, 0.5))), [90.0, -90.0]);
    }

    #[test]
    fn a_saddle_is_split_as_the_bilinear_surface_is() {
        let saddle = raster([2, 2], |at| (at.x - 0.3) * (at.y - 0.3));
        for (_, line) in at_once(saddle.isolines(&[-0.02, 0.02], None)).unwrap() {
            // A branch of a hyperbola stays in one quadrant around the saddle point.
            assert_eq!((line[0] - 0.3).signum(), (line[1] - 0.3).signum());
        }
    }
}
