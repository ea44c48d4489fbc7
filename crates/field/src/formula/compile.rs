//! Turns a tree into steps, and works out each one's unit.

use super::{
    Binary, Catalogue, Fault, Formula, Input, Kinematics, Op, Unary, named,
    named::FUNCTIONS,
    parse::{Kind, Node, fault, parse},
    unit::Unit,
};
use crate::{
    VerticalAxis,
    thermodynamics::{FREEZING_K, GRAVITY},
};

const MOST_OPS: usize = 128;
const MOST_INPUTS: usize = 16;
const MOST_DEPTH: usize = 3;

/// A step's result.
#[derive(Clone)]
struct Value {
    op: usize,
    unit: Unit,
    is_flat: bool,
}

/// What the brackets around a name have selected, and within one of [`FUNCTIONS`], its `x`.
#[derive(Clone, Default)]
struct Scope {
    dataset: Option<String>,
    seconds: f64,
    x: Option<Value>,
}

struct Compiler<'a> {
    catalogue: &'a Catalogue<'a>,
    formula: Formula,
}

impl Formula {
    pub fn compile(text: &str, catalogue: &Catalogue) -> Result<Self, Fault> {
        let formula = Self { inputs: Vec::new(), units: String::new(), is_flat: true, ops: Vec::new() };
        let mut compiler = Compiler { catalogue, formula };
        let Value { op, unit, is_flat } = compiler.value(&parse(text)?, &Scope::default())?;
        let mut formula = Self { units: unit.to_string(), is_flat, ..compiler.formula };
        formula.ops.truncate(op + 1);
        if formula.inputs.iter().all(|&(_, is_input_flat)| is_input_flat) && !is_flat
            || formula.inputs.is_empty()
        {
            return fault(
                1,
                "a formula needs a variable, and one that has levels if it reads their pressure or height",
            );
        }
        if formula.depth(true, true) > MOST_DEPTH {
            return fault(1, format!("at most {MOST_DEPTH} derivatives may lie within one another"));
        }
        Ok(formula)
    }
}

/// Its index in `list`, which gets it if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// In SI units.
fn quantity(number: f64, unit: &str) -> (f64, Unit) {
    match (unit, Unit::parse(unit)) {
        ("°C", _) => (number + f64::from(FREEZING_K), Unit::of("K")),
        (_, (size, unit)) => (number * size, unit),
    }
}

fn worded(unit: &Unit) -> String {
    Some(unit.to_string()).filter(|text| !text.is_empty()).unwrap_or("a plain number".into())
}

impl Compiler<'_> {
    fn emit(&mut self, op: Op, unit: Unit, is_flat: bool) -> Value {
        Value { op: intern(&mut self.formula.ops, op), unit, is_flat }
    }

    fn number(&mut self, number: f64, unit: Unit) -> Value {
        self.emit(Op::Number(number as f32), unit, true)
    }

    fn binary(&mut self, binary: Binary, [a, b]: [&Value; 2], unit: Unit) -> Value {
        self.emit(Op::Binary(binary, [a.op, b.op]), unit, a.is_flat && b.is_flat)
    }

    fn constant(&self, value: &Value) -> Option<f32> {
        if let Op::Number(number) = self.formula.ops[value.op] { Some(number) } else { None }
    }

    fn value(&mut self, Node { at, kind }: &Node, scope: &Scope) -> Result<Value, Fault> {
        let value = match kind {
            &Kind::Number(number, unit) => {
                let (number, unit) = quantity(number, unit);
                self.number(number, unit)
            }
            Kind::Name(name) => self.name(name, scope).or_else(|cause| fault(*at, cause))?,
            Kind::Call(name, arguments) if name == "[" => self.select(&arguments[0], &arguments[1], scope)?,
            Kind::Call(name, arguments) => {
                let values: Result<Vec<_>, _> = arguments.iter().map(|it| self.value(it, scope)).collect();
                self.call(name, &values?, scope).or_else(|cause| fault(*at, cause))?
            }
        };
        if self.formula.ops.len() > MOST_OPS || self.formula.inputs.len() > MOST_INPUTS {
            return fault(*at, format!("a formula may have {MOST_OPS} steps and read {MOST_INPUTS} fields"));
        }
        Ok(value)
    }

    /// One of the texts in `named.rs`. A place in that would tell the user nothing.
    fn expand(&mut self, name: &str, text: &str, scope: Scope) -> Result<Value, String> {
        let value = parse(text).and_then(|node| self.value(&node, &scope));
        value.map_err(|Fault { cause, .. }| format!("in {name}, {cause}"))
    }

    fn name(&mut self, name: &str, scope: &Scope) -> Result<Value, String> {
        let plain = Unit::default();
        match (name, self.catalogue.axis) {
            ("x", _) if let Some(x) = &scope.x => return Ok(x.clone()),
            ("pressure", VerticalAxis::Pressure) => {
                return Ok(self.emit(Op::Coordinate, Unit::of("Pa"), false));
            }
            ("height", VerticalAxis::Height) => return Ok(self.emit(Op::Coordinate, Unit::of("m"), false)),
            ("height", _) => return self.name("geopotential_height", scope),
            ("gravity", _) => return Ok(self.number(GRAVITY, Unit::of("m/s2"))),
            ("latitude", _) => return Ok(self.emit(Op::Latitude, plain, true)),
            ("coriolis", _) => return Ok(self.emit(Op::Coriolis, Unit::of("1/s"), true)),
            ("section_east", _) => return Ok(self.emit(Op::Heading(0), plain, true)),
            ("section_north", _) => return Ok(self.emit(Op::Heading(1), plain, true)),
            _ => {}
        }
        let Some(operand) = (self.catalogue.find)(name, scope.dataset.as_deref()) else {
            let place =
                scope.dataset.as_ref().map_or(String::new(), |id| format!(" in the dataset \"{id}\""));
            let text = named(name).ok_or(format!("there is no variable {name}{place}"))?;
            return self.expand(name, text, Scope { x: None, ..scope.clone() });
        };
        let (dataset, seconds) = (scope.dataset.clone(), scope.seconds);
        let input = Input { variable: name.into(), dataset, seconds, is_level_mean: false };
        let (size, unit) = Unit::parse(&operand.units);
        let index = intern(&mut self.formula.inputs, (input, operand.is_flat));
        let mut value = self.emit(Op::Input(index), unit.clone(), operand.is_flat);
        let [scale, offset] = operand.conversion.map(|number| number * size);
        for (binary, number, neutral) in [(Binary::Multiply, scale, 1.0), (Binary::Add, offset, 0.0)] {
            if number != neutral {
                let number = self.number(number, Unit::default());
                value = self.binary(binary, [&value, &number], unit.clone());
            }
        }
        Ok(value)
    }

    /// `field[selector]`
    fn select(&mut self, field: &Node, selector: &Node, scope: &Scope) -> Result<Value, Fault> {
        const FORM: &str =
            "brackets take a level such as 500 hPa, 3 km or 320 K, a time such as -6 h, or a dataset's id";
        let (position, unit) = match &selector.kind {
            Kind::Name(id) => {
                return self.value(field, &Scope { dataset: Some(id.clone()), ..scope.clone() });
            }
            &Kind::Number(number, unit) if unit != "°C" => quantity(number, unit),
            _ => return fault(selector.at, FORM),
        };
        let coordinate = match &*unit.to_string() {
            "s" => return self.value(field, &Scope { seconds: scope.seconds + position, ..scope.clone() }),
            "Pa" => "pressure",
            "m" => "height",
            "K" => "potential_temperature",
            _ => return fault(selector.at, FORM),
        };
        let value = self.value(field, scope)?;
        if value.is_flat {
            return fault(selector.at, "a 2-D field has no levels");
        }
        let by = self.name(coordinate, scope).or_else(|cause| fault(selector.at, cause))?;
        Ok(self.emit(Op::At([value.op, by.op], position as f32), value.unit, true))
    }

    /// That of both. A bare number takes the other's, if it can mean only one thing in that.
    fn shared_unit(&self, a: &Value, b: &Value) -> Result<Unit, String> {
        let adopts = |number: &Value, other: &Value| {
            number.unit == Unit::default()
                && self.constant(number).is_some_and(|number| number == 0.0 || other.unit.is_plain())
        };
        match () {
            () if a.unit == b.unit || adopts(b, a) => Ok(a.unit.clone()),
            () if adopts(a, b) => Ok(b.unit.clone()),
            () => Err(format!("the units differ: {} and {}", worded(&a.unit), worded(&b.unit))),
        }
    }

    /// The same steps, with the mean of the one variable that they read.
    fn level_mean(&mut self, op: usize) -> Result<usize, String> {
        let op = match self.formula.ops[op] {
            Op::Input(index) => {
                let (input, is_flat) = self.formula.inputs[index].clone();
                Op::Input(intern(&mut self.formula.inputs, (Input { is_level_mean: true, ..input }, is_flat)))
            }
            Op::Binary(linear @ (Binary::Add | Binary::Multiply), [a, b])
                if matches!(self.formula.ops[b], Op::Number(_)) =>
            {
                Op::Binary(linear, [self.level_mean(a)?, b])
            }
            _ => return Err("level_mean takes one of the dataset's variables".into()),
        };
        Ok(intern(&mut self.formula.ops, op))
    }

    fn call(&mut self, name: &str, arguments: &[Value], scope: &Scope) -> Result<Value, String> {
        let made = match arguments {
            [x] => self.of_one(name, x, scope)?,
            [a, b] => self.of_two(name, a, b)?,
            _ => None,
        };
        let count = ["one argument".into(), format!("{} arguments", arguments.len())];
        made.ok_or_else(|| {
            format!("there is no function {name} of {}", count[usize::from(arguments.len() > 1)])
        })
    }

    fn of_one(&mut self, name: &str, x: &Value, scope: &Scope) -> Result<Option<Value>, String> {
        if let Some((_, text)) = FUNCTIONS.iter().find(|row| row.0 == name) {
            return self.expand(name, text, Scope { x: Some(x.clone()), ..scope.clone() }).map(Some);
        }
        let takes = |wanted: &str, gives: &str| match Unit::of(wanted) {
            wanted if wanted == x.unit => Ok(Unit::of(gives)),
            wanted => Err(format!("{name} takes {}, not {}", worded(&wanted), worded(&x.unit))),
        };
        let (op, unit) = match name {
            "level_mean" => return Ok(Some(Value { op: self.level_mean(x.op)?, ..x.clone() })),
            "ddx" | "ddy" => {
                (Op::Gradient(usize::from(name == "ddy"), x.op), x.unit.times(&Unit::of("m"), -1.0))
            }
            "abs" => (Op::Unary(Unary::Abs, x.op), x.unit.clone()),
            "exp" => (Op::Unary(Unary::Exp, x.op), takes("", "")?),
            "log" => (Op::Unary(Unary::Log, x.op), takes("", "")?),
            "sin" => (Op::Unary(Unary::Sin, x.op), takes("", "")?),
            "cos" => (Op::Unary(Unary::Cos, x.op), takes("", "")?),
            "saturation" => (Op::Unary(Unary::Saturation, x.op), takes("K", "Pa")?),
            _ => return Ok(None),
        };
        Ok(Some(self.emit(op, unit, x.is_flat)))
    }

    fn of_two(&mut self, name: &str, a: &Value, b: &Value) -> Result<Option<Value>, String> {
        let (pair, shared) = ([a.op, b.op], self.shared_unit(a, b));
        let per_metre = || Ok::<_, String>(shared.clone()?.times(&Unit::of("m"), -1.0));
        let (op, unit) = match name {
            "+" => (Op::Binary(Binary::Add, pair), shared?),
            "-" => (Op::Binary(Binary::Subtract, pair), shared?),
            "min" => (Op::Binary(Binary::Min, pair), shared?),
            "max" => (Op::Binary(Binary::Max, pair), shared?),
            "hypot" => (Op::Binary(Binary::Hypot, pair), shared?),
            ">" => (Op::Binary(Binary::Greater, pair), shared.map(|_| Unit::default())?),
            "<" => (Op::Binary(Binary::Greater, [b.op, a.op]), shared.map(|_| Unit::default())?),
            "*" => (Op::Binary(Binary::Multiply, pair), a.unit.times(&b.unit, 1.0)),
            "/" => (Op::Binary(Binary::Divide, pair), a.unit.times(&b.unit, -1.0)),
            "^" => {
                let exponent = self.constant(b).or((a.unit == Unit::default()).then_some(1.0));
                let exponent = exponent.filter(|_| b.unit == Unit::default());
                let exponent = exponent.ok_or("the exponent must be a plain number")?;
                (Op::Binary(Binary::Power, pair), Unit::default().times(&a.unit, exponent.into()))
            }
            "divergence" => (Op::Kinematics(Kinematics::Divergence, pair), per_metre()?),
            "vorticity" => (Op::Kinematics(Kinematics::Vorticity, pair), per_metre()?),
            "stretching" => (Op::Kinematics(Kinematics::Stretching, pair), per_metre()?),
            "shearing" => (Op::Kinematics(Kinematics::Shearing, pair), per_metre()?),
            "derivative" | "integral" if a.is_flat || b.is_flat => {
                return Err("a 2-D field has no levels".into());
            }
            "derivative" => (Op::Derivative(pair), a.unit.times(&b.unit, -1.0)),
            "integral" => return Ok(Some(self.emit(Op::Integral(pair), a.unit.times(&b.unit, 1.0), true))),
            _ => return Ok(None),
        };
        Ok(Some(self.emit(op, unit, a.is_flat && b.is_flat)))
    }
}
