//! A formula's text as a tree.

use super::Fault;

const MOST_CHARACTERS: usize = 1000;
const MOST_NESTING: usize = 24;
/// What may follow a number, each before any that it starts with.
const UNITS: [&str; 17] = [
    "m/s", "g/kg", "kg/kg", "min", "mm", "m", "km", "dam", "hPa", "h", "Pa", "s", "kg", "kt", "K", "°C", "%",
];
/// Operators by how tightly they bind.
const RANKS: [&str; 3] = ["<>", "+-", "*/"];

#[derive(Clone, Debug)]
pub struct Node {
    pub at: usize,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// With its unit, which may be empty.
    Number(f64, &'static str),
    Name(String),
    /// A function or an operator. `[` has a field and what selects from it.
    Call(String, Vec<Node>),
}

struct Parser {
    text: Vec<char>,
    next: usize,
    nesting: usize,
}

pub fn fault<T>(at: usize, cause: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { at, cause: cause.into() })
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_@".contains(letter)
}

/// It may start with `=`.
pub fn parse(text: &str) -> Result<Node, Fault> {
    // Word processors and chat programs put these in.
    let plain = |letter| match letter {
        '−' | '–' => '-',
        '×' | '·' => '*',
        '“' | '”' | '„' => '"',
        other => other,
    };
    let text = Vec::from_iter(text.chars().take(MOST_CHARACTERS + 1).map(plain));
    if text.len() > MOST_CHARACTERS {
        return fault(text.len(), format!("a formula may have {MOST_CHARACTERS} characters"));
    }
    let mut parser = Parser { text, next: 0, nesting: 0 };
    parser.take("=");
    let node = parser.chain(0)?;
    match parser.peek() {
        None => Ok(node),
        Some(letter) => fault(parser.next + 1, format!("an operator must come here, not {letter}")),
    }
}

impl Parser {
    fn peek(&mut self) -> Option<char> {
        self.run(char::is_whitespace);
        self.text.get(self.next).copied()
    }

    fn run(&mut self, belongs: impl Fn(char) -> bool) -> String {
        let run = String::from_iter(self.text[self.next..].iter().take_while(|&&letter| belongs(letter)));
        self.next += run.chars().count();
        run
    }

    fn take(&mut self, any_of: &str) -> Option<char> {
        self.peek().filter(|&letter| any_of.contains(letter)).inspect(|_| self.next += 1)
    }

    fn close(&mut self, mark: &str) -> Result<(), Fault> {
        self.take(mark).map_or_else(|| fault(self.next + 1, format!("{mark} is missing")), |_| Ok(()))
    }

    /// Joins `left` and what `right` reads by the operator that was just taken.
    fn join(
        &mut self,
        left: Node,
        right: impl FnOnce(&mut Self) -> Result<Node, Fault>,
    ) -> Result<Node, Fault> {
        let (at, operator) = (self.next, self.text[self.next - 1]);
        Ok(Node { at, kind: Kind::Call(operator.into(), vec![left, right(self)?]) })
    }

    fn chain(&mut self, rank: usize) -> Result<Node, Fault> {
        let Some(operators) = RANKS.get(rank) else { return self.signed() };
        let mut node = self.chain(rank + 1)?;
        while self.take(operators).is_some() {
            node = self.join(node, |parser| parser.chain(rank + 1))?;
        }
        Ok(node)
    }

    fn signed(&mut self) -> Result<Node, Fault> {
        self.nesting += 1;
        if self.nesting > MOST_NESTING {
            return fault(self.next + 1, format!("a formula may nest {MOST_NESTING} deep"));
        }
        let node = match (self.take("+-"), self.next) {
            (Some('+'), _) => self.signed()?,
            (Some(_), at) => match self.signed()? {
                // -20 °C is not the negative of 20 °C.
                Node { kind: Kind::Number(number, unit), .. } => {
                    Node { at, kind: Kind::Number(-number, unit) }
                }
                node => {
                    let minus_one = Node { at, kind: Kind::Number(-1.0, "") };
                    Node { at, kind: Kind::Call("*".into(), vec![minus_one, node]) }
                }
            },
            (None, _) => self.power()?,
        };
        self.nesting -= 1;
        Ok(node)
    }

    fn power(&mut self) -> Result<Node, Fault> {
        let mut node = self.term()?;
        while self.take("[").is_some() {
            node = self.join(node, Self::signed)?;
            self.close("]")?;
        }
        if self.take("^").is_some() { self.join(node, Self::signed) } else { Ok(node) }
    }

    fn term(&mut self) -> Result<Node, Fault> {
        let (first, at) = (self.peek(), self.next + 1);
        let kind = if self.take("(").is_some() {
            let node = self.chain(0)?;
            return self.close(")").map(|()| node);
        } else if self.take("\"").is_some() {
            let name = self.run(|letter| letter != '"');
            self.close("\"").map(|()| Kind::Name(name))?
        } else if first.is_some_and(|letter| letter.is_ascii_digit() || letter == '.') {
            self.number(at)?
        } else if first.is_some_and(is_in_name) {
            let (name, mut arguments) = (self.run(is_in_name), Vec::new());
            while self.take(if arguments.is_empty() { "(" } else { "," }).is_some() {
                arguments.push(self.chain(0)?);
            }
            if arguments.is_empty() {
                Kind::Name(name)
            } else {
                self.close(")").map(|()| Kind::Call(name, arguments))?
            }
        } else {
            return fault(at, "a number or a name must come here");
        };
        Ok(Node { at, kind })
    }

    fn number(&mut self, at: usize) -> Result<Kind, Fault> {
        let mut digits = self.run(|letter| letter.is_ascii_digit() || letter == '.');
        if let [e @ ('e' | 'E'), sign @ ('-' | '+' | '0'..='9'), ..] = self.text[self.next..] {
            self.next += 2;
            digits = format!("{digits}{e}{sign}{}", self.run(|letter| letter.is_ascii_digit()));
        }
        let Some(number) = digits.parse().ok().filter(|number: &f64| number.abs() < 1e30) else {
            return fault(at, format!("{digits} is not a number below 1e30"));
        };
        self.peek();
        let rest = String::from_iter(self.text[self.next..].iter().take(8));
        let fits = |unit: &&str| rest.strip_prefix(unit).is_some_and(|after| !after.starts_with(is_in_name));
        let unit = UNITS.into_iter().find(fits).unwrap_or_default();
        if unit.is_empty() && rest.starts_with(is_in_name) {
            let (units, name) = (UNITS.join(", "), self.run(is_in_name));
            let advice = format!("a name that starts with a digit needs quotes: \"{digits}{name}\"");
            return fault(at, format!("{name} is not one of the units {units}; {advice}"));
        }
        self.next += unit.chars().count();
        Ok(Kind::Number(number, unit))
    }
}
