//! Evaluates a formula on a block of points.
//!
//! An array has one number, one level, or all of the block's levels from the lowest up, each row by row.
//! A shorter one stands for its repetition.

use std::cell::OnceCell;

use super::{Binary, Formula, Kinematics, Op, Unary};
use crate::{
    Bearings, Grid, Metric, VerticalAxis, difference::Weights, thermodynamics::saturation_vapour_pressure,
    three_around,
};

/// What is missing is NaN.
pub struct Given {
    /// It has full rows, if the formula has horizontal derivatives.
    pub grid: Grid,
    pub axis: VerticalAxis,
    /// Each point's Pa or m, and whether those differ within a level.
    pub coordinate: Vec<f32>,
    pub is_sloping: bool,
    /// Each column's Pa or m, or nothing. An integral starts there.
    pub ground: Vec<f32>,
    /// One for each of the formula's.
    pub inputs: Vec<Vec<f32>>,
    /// The section's direction at each column, if the formula needs it.
    pub headings: Vec<[f32; 2]>,
}

pub struct Block {
    given: Given,
    geometry: OnceCell<(Metric, Bearings)>,
}

fn zip(a: &[f32], b: &[f32], of: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let mut values = Vec::with_capacity(a.len().max(b.len()));
    match (a, b) {
        (a, &[b]) => values.extend(a.iter().map(|&a| of(a, b))),
        (&[a], b) => values.extend(b.iter().map(|&b| of(a, b))),
        _ => {
            let (short, long) = (a.len().min(b.len()), a.len().max(b.len()));
            for start in (0..long).step_by(short) {
                let [a, b] = [a, b].map(|all| &all[start % all.len()..][..short]);
                values.extend(a.iter().zip(b).map(|(&a, &b)| of(a, b)));
            }
        }
    }
    values
}

impl Unary {
    fn of(self, values: &[f32]) -> Vec<f32> {
        let of: fn(f32) -> f32 = match self {
            Self::Abs => f32::abs,
            Self::Exp => f32::exp,
            Self::Log => f32::ln,
            Self::Sin => |degrees| degrees.to_radians().sin(),
            Self::Cos => |degrees| degrees.to_radians().cos(),
            Self::Saturation => saturation_vapour_pressure,
        };
        values.iter().copied().map(of).collect()
    }
}

impl Binary {
    fn of(self, a: &[f32], b: &[f32]) -> Vec<f32> {
        // These would else take a missing value for no answer.
        let unless_missing = |of: fn(f32, f32) -> f32| {
            zip(a, b, |a, b| if a.is_nan() || b.is_nan() { f32::NAN } else { of(a, b) })
        };
        match self {
            Self::Add => zip(a, b, |a, b| a + b),
            Self::Subtract => zip(a, b, |a, b| a - b),
            Self::Multiply => zip(a, b, |a, b| a * b),
            Self::Divide => zip(a, b, |a, b| a / b),
            Self::Power if b == [2.0] => zip(a, a, |a, b| a * b),
            Self::Power => unless_missing(f32::powf),
            Self::Min => unless_missing(f32::min),
            Self::Max => unless_missing(f32::max),
            Self::Hypot => zip(a, b, |a, b| (f64::from(a).powi(2) + f64::from(b).powi(2)).sqrt() as f32),
            Self::Greater => unless_missing(|a, b| f32::from(a > b)),
        }
    }
}

impl Block {
    pub fn new(given: Given) -> Self {
        Self { given, geometry: OnceCell::new() }
    }

    /// One level if the formula is flat, and else all.
    pub fn evaluate(&self, formula: &Formula) -> Vec<f32> {
        let mut results: Vec<Vec<f32>> = Vec::new();
        // Derivatives of one field or vector usually come in a row, and share its slopes.
        let (mut sloped, mut slopes): (&[usize], _) = (&[], Vec::new());
        for (n, op) in formula.ops.iter().enumerate() {
            if matches!(op, Op::Gradient(..) | Op::Kinematics(..)) && sloped != op.arguments() {
                sloped = op.arguments();
                slopes = match *sloped {
                    [east, north] => self.vector_slopes([&results[east], &results[north]]).into(),
                    _ => self.slopes(&results[sloped[0]]).into(),
                };
            }
            results.push(self.step(*op, &results, &slopes));
            for &spent in op.arguments() {
                if formula.ops[n + 1..].iter().all(|later| !later.arguments().contains(&spent)) {
                    results[spent] = Vec::new();
                }
            }
        }
        results.pop().unwrap_or_default()
    }

    fn area(&self) -> usize {
        self.given.grid.point_count()
    }

    fn geometry(&self) -> &(Metric, Bearings) {
        self.geometry.get_or_init(|| (Metric::new(&self.given.grid), Bearings::new(&self.given.grid)))
    }

    fn of_columns(&self, of: impl Fn(usize, [usize; 2]) -> f32) -> Vec<f32> {
        let nx = self.given.grid.x.count();
        (0..self.area()).map(|at| of(at, [at % nx, at / nx])).collect()
    }

    fn step(&self, op: Op, results: &[Vec<f32>], slopes: &[Vec<f32>]) -> Vec<f32> {
        let Given { grid, coordinate, inputs, headings, .. } = &self.given;
        let pair = |ops: [usize; 2]| ops.map(|op| &results[op][..]);
        match op {
            Op::Number(number) => vec![number],
            Op::Input(index) => inputs[index].clone(),
            Op::Coordinate => coordinate.clone(),
            Op::Latitude => self.of_columns(|_, column| grid.lon_lat(column)[1] as f32),
            Op::Coriolis => self.of_columns(|at, column| self.geometry().0.point(at, column).coriolis),
            Op::Heading(part) => headings.iter().map(|heading| heading[part]).collect(),
            Op::Unary(unary, op) => unary.of(&results[op]),
            Op::Binary(binary, [a, b]) => binary.of(&results[a], &results[b]),
            Op::Gradient(part, _) => self.turned(Bearings::to_earth, part, slopes),
            Op::Kinematics(kinematics, _) => self.kinematics(kinematics, slopes),
            Op::Derivative(ops) => self.derivative(pair(ops)),
            Op::Integral(ops) => self.integral(pair(ops)),
            Op::At(ops, position) => self.at(pair(ops), position, results[ops[1]] == *coordinate),
        }
    }

    fn turned(
        &self,
        turn: fn(&Bearings, usize, [&[f32]; 2]) -> Vec<f32>,
        part: usize,
        vector: &[Vec<f32>],
    ) -> Vec<f32> {
        let levels = vector[0].chunks(self.area()).zip(vector[1].chunks(self.area()));
        Vec::from_iter(levels.map(|(x, y)| turn(&self.geometry().1, part, [x, y]))).concat()
    }

    /// Along the grid's axes, at constant pressure or height.
    fn slopes(&self, values: &[f32]) -> [Vec<f32>; 2] {
        let (metric, area, coordinate) = (&self.geometry().0, self.area(), &self.given.coordinate);
        let values = &zip(values, &vec![0.0; area], |value, _| value);
        let along = |axis: usize, values: &[f32]| -> Vec<f32> {
            Vec::from_iter(values.chunks(area).map(|level| metric.slopes(axis, level))).concat()
        };
        let upward =
            (self.given.is_sloping && values.len() > area).then(|| self.derivative([values, coordinate]));
        [0, 1].map(|axis| match &upward {
            None => along(axis, values),
            Some(upward) => {
                let tilt = Binary::Multiply.of(upward, &along(axis, coordinate));
                Binary::Subtract.of(&along(axis, values), &tilt)
            }
        })
    }

    /// Of an earth-relative vector. Its parts along the grid's axes are smooth at a pole too.
    fn vector_slopes(&self, [east, north]: [&[f32]; 2]) -> [Vec<f32>; 4] {
        let (metric, area) = (&self.geometry().0, self.area());
        let full = vec![0.0; area.max(east.len()).max(north.len())];
        let vector = [east, north].map(|part| zip(part, &full, |value, _| value));
        let [u, v] = [0, 1].map(|part| self.turned(Bearings::to_grid, part, &vector));
        let ([ux, uy], [vx, vy]) = (self.slopes(&u), self.slopes(&v));
        let [a, b] =
            [0, 1].map(|axis| self.of_columns(|at, column| metric.point(at, column).curvature[axis]));
        let bent = |slope: &[f32], sum: Binary, part: &[f32], curvature: &[f32]| {
            sum.of(slope, &Binary::Multiply.of(part, curvature))
        };
        let (plus, minus) = (Binary::Add, Binary::Subtract);
        [bent(&ux, plus, &v, &b), bent(&uy, minus, &v, &a), bent(&vx, minus, &u, &b), bent(&vy, plus, &u, &a)]
    }

    fn kinematics(&self, wanted: Kinematics, slopes: &[Vec<f32>]) -> Vec<f32> {
        let ([ux, uy, vx, vy], plus, minus) =
            ([0, 1, 2, 3].map(|n| &slopes[n]), Binary::Add, Binary::Subtract);
        match wanted {
            Kinematics::Divergence => plus.of(ux, vy),
            Kinematics::Vorticity => minus.of(vx, uy),
            // Deformation turns twice as fast as the axes.
            _ => {
                let own = [minus.of(ux, vy), plus.of(vx, uy)];
                let halfway = [0, 1].map(|part| self.turned(Bearings::to_earth, part, &own));
                self.turned(Bearings::to_earth, usize::from(wanted == Kinematics::Shearing), &halfway)
            }
        }
    }

    fn derivative(&self, [values, by]: [&[f32]; 2]) -> Vec<f32> {
        let area = self.area();
        let level = |level: usize| {
            let around = three_around(level, values.len() / area).map(|level| level * area);
            (0..area).map(move |at| {
                let weights =
                    Weights::new(around.map(|start| by[start + at].into()), by[level * area + at].into());
                weights.apply(around.map(|start| values[start + at]))
            })
        };
        (0..values.len() / area).flat_map(level).collect()
    }

    /// By trapezoids, over the layers that have values, as far as they are above the ground.
    fn integral(&self, [values, over]: [&[f32]; 2]) -> Vec<f32> {
        let (area, Given { coordinate, ground, .. }) = (self.area(), &self.given);
        self.of_columns(|at, _| {
            let layer = |below: usize| {
                let above = below + area;
                let buried =
                    |ground: &f32| (ground - coordinate[below]) / (coordinate[above] - coordinate[below]);
                let share =
                    1.0 - ground.get(at).filter(|it| !it.is_nan()).map_or(0.0, buried).clamp(0.0, 1.0);
                (values[above] + (values[below] - values[above]) * share / 2.0)
                    * (over[above] - over[below])
                    * share
            };
            let layers = (at..values.len() - area).step_by(area).map(layer);
            layers.filter(|part| !part.is_nan()).reduce(|a, b| a + b).unwrap_or(f32::NAN)
        })
    }

    /// As a sample is taken: linear in ln p, if `by` is the pressure.
    fn at(&self, [values, by]: [&[f32]; 2], position: f32, is_coordinate: bool) -> Vec<f32> {
        let (area, axis) = (self.area(), if is_coordinate { self.given.axis } else { VerticalAxis::Height });
        self.of_columns(|at, _| {
            let mut points = (at..values.len()).step_by(area).rev();
            let crosses = |n: usize| {
                by.get(n + area).is_some_and(|above| (by[n] - position) * (above - position) < 0.0)
            };
            match points.find(|&n| by[n] == position || crosses(n)) {
                Some(n) if by[n] == position => values[n],
                Some(n) => {
                    let [below, here, above] =
                        [by[n], position, by[n + area]].map(|it| axis.upward(it.into()));
                    values[n] + (values[n + area] - values[n]) * ((here - below) / (above - below)) as f32
                }
                None => f32::NAN,
            }
        })
    }
}
