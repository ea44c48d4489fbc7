//! Formulas of fields. A text is parsed, checked for its units, and becomes a short list of steps on arrays.
//! `docs/reference/formulas.md` has the language.

mod block;
mod compile;
mod named;
mod parse;
mod unit;

pub use block::{Block, Given};
pub use named::{NAMED, named};

use crate::VerticalAxis;

/// Characters are counted from 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub at: usize,
    pub cause: String,
}

/// A field that a formula reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub variable: String,
    /// `None` for the formula's own.
    pub dataset: Option<String>,
    /// After the formula's own time.
    pub seconds: f64,
    /// Its mean over each level stands in its place.
    pub is_level_mean: bool,
}

/// What a dataset says of a variable.
pub struct Operand {
    pub units: String,
    /// The scale and the offset that bring its values to `units`.
    pub conversion: [f64; 2],
    pub is_flat: bool,
}

/// The data that a formula is compiled for.
pub struct Catalogue<'a> {
    pub axis: VerticalAxis,
    /// By a variable's name, and a dataset's id.
    pub find: &'a dyn Fn(&str, Option<&str>) -> Option<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Op {
    Number(f32),
    Input(usize),
    /// Each point's Pa or m.
    Coordinate,
    Latitude,
    Coriolis,
    /// The eastward (0) or northward (1) part of the section's direction.
    Heading(usize),
    Unary(Unary, usize),
    Binary(Binary, [usize; 2]),
    /// Eastward (0) or northward (1), at constant pressure or height.
    Gradient(usize, usize),
    Kinematics(Kinematics, [usize; 2]),
    /// Up the column, of the first by the second.
    Derivative([usize; 2]),
    /// Up the column, of the first over the second.
    Integral([usize; 2]),
    /// The first where the second has a value, from the top down.
    At([usize; 2], f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unary {
    Abs,
    Exp,
    Log,
    Sin,
    Cos,
    Saturation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Hypot,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kinematics {
    Divergence,
    Vorticity,
    Stretching,
    Shearing,
}

impl Op {
    /// The earlier steps that it reads.
    fn arguments(&self) -> &[usize] {
        match self {
            Self::Unary(_, one) | Self::Gradient(_, one) => std::slice::from_ref(one),
            Self::Binary(_, two)
            | Self::Kinematics(_, two)
            | Self::Derivative(two)
            | Self::Integral(two)
            | Self::At(two, _) => two,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// Each with whether it is a 2-D field.
    pub inputs: Vec<(Input, bool)>,
    /// Of its values: SI units, and any that it does not know.
    pub units: String,
    pub is_flat: bool,
    /// The last gives the result.
    ops: Vec<Op>,
}

impl Formula {
    /// How many horizontal and vertical derivatives lie within one another.
    fn depth(&self, horizontal: bool, vertical: bool) -> usize {
        let mut depths: Vec<usize> = Vec::new();
        for op in &self.ops {
            let counts = match op {
                Op::Gradient(..) | Op::Kinematics(..) => horizontal,
                Op::Derivative(_) => vertical,
                _ => false,
            };
            depths.push(usize::from(counts) + op.arguments().iter().map(|&n| depths[n]).max().unwrap_or(0));
        }
        depths.pop().unwrap_or(0)
    }

    /// How many more points each way those derivatives need. At an edge, they reach one further inward.
    pub fn margin(&self, horizontal: bool, vertical: bool) -> usize {
        Some(self.depth(horizontal, vertical)).filter(|&depth| depth > 0).map_or(0, |depth| depth + 1)
    }

    /// The Pa or m that it reads besides each point's own level. `None` if it reads whole columns.
    pub fn fixed_positions(&self) -> Option<Vec<f64>> {
        let position = |op: &Op| match *op {
            Op::At([_, by], position) if self.ops[by] == Op::Coordinate => Some(Some(position.into())),
            Op::At(..) | Op::Integral(_) => Some(None),
            _ => None,
        };
        self.ops.iter().filter_map(position).collect()
    }

    pub fn needs_section(&self) -> bool {
        self.ops.iter().any(|op| matches!(op, Op::Heading(_)))
    }
}
