//! Asks the solver for inputs that falsify a claim, and reads them as closed expressions.

use num_bigint::BigInt;
use num_rational::BigRational;
use oath_kernel::lang::{Float, Ty};
use oath_kernel::logic::{Expr, Op, Shape, Sort};
use oath_kernel::proof::{Case, Claim, Obligation, Plan};
use oath_lemmas::arithmetic::is_nonlinear;
use oath_lemmas::testing::Machine;
use oath_scheduler::{Answer, Sexp};

use crate::plan::Style;
use crate::solver::Solver;

/// A value for each variable of `claim`, which has no calls left. It is only a candidate.
pub fn counterexample(claim: &Claim, solver: &mut Solver, budget: u64) -> Option<Vec<Expr>> {
    let nonlinear = claim.body().subterms().into_iter().any(is_nonlinear);
    let style = Style { fuel: 0, wide: false, patient: false, nonlinear, budget };
    let root = Case::Solve(style.encoding(), Vec::new());
    let obligation =
        Obligation::new(claim, &Plan { lemmas: Vec::new(), order: None, inline: Vec::new(), root })
            .ok()?;
    let goal = obligation.goals().first().filter(|goal| goal.conclusion.as_bool() != Some(true))?;
    let script = goal.script();
    let query = solver.query(script.text, style);
    if !matches!(solver.ask(&query, style).0, Answer::Sat | Answer::Incomplete) {
        return None;
    }
    let names: Vec<String> =
        (0..script.constants.len()).map(|number| format!("x{number}")).collect();
    let values = if names.is_empty() { Vec::new() } else { solver.farm.values(&query, &names)? };
    let input = |variable: Expr| {
        let given = script
            .constants
            .iter()
            .position(|known| *known == variable)
            .and_then(|at| values.get(at));
        given.and_then(|value| read(value, variable.sort())).or_else(|| simplest(variable.sort()))
    };
    Expr::vars(0, claim.variables()).into_iter().map(input).collect()
}

fn simplest(sort: Sort) -> Option<Expr> {
    let mut machine = Machine::default();
    let value = machine.simplest(sort);
    machine.expression(value, sort)
}

/// A reply's head symbol and its arguments.
fn parts(value: &Sexp) -> Option<(&str, &[Sexp])> {
    match value {
        Sexp::Atom(atom) => Some((atom, &[])),
        Sexp::List(items) => match items.split_first()? {
            (Sexp::Atom(head), args) => Some((head, args)),
            (Sexp::List(qualified), args) => Some((parts(qualified.get(1)?)?.0, args)),
        },
    }
}

fn read(value: &Sexp, sort: Sort) -> Option<Expr> {
    let (head, args) = parts(value)?;
    let op = match (sort.shape(), sort.ty()) {
        (Shape::Data(ctors), _) => {
            let ctor: usize = head.rsplit_once('c')?.1.parse().ok()?;
            let fields = args.iter().zip(ctors.get(ctor)?).map(|(arg, field)| read(arg, *field));
            return Expr::checked(Op::Ctor(sort, ctor), fields.collect::<Option<_>>()?);
        }
        (Shape::Arrow(from, to), _) => return Some(table(value, *from, *to)?.abstracted(0, *from)),
        (_, Ty::Bool) => Op::Bool(head.parse().ok()?),
        (_, Ty::Int) => Op::Int(number(value)?.to_integer()),
        (_, Ty::Rat) => Op::Rat(Box::new(number(value)?)),
        _ => Op::Float(Float::new(float(head, args)?)),
    };
    Expr::checked(op, Vec::new())
}

/// The body of a function over variable 0, from an array of stores or a lambda of tests.
fn table(value: &Sexp, from: Sort, to: Sort) -> Option<Expr> {
    let entry = |key: &Sexp, result: &Sexp, rest: &Sexp| {
        let test = Expr::var(0, from).equals(&read(key, from).filter(|_| !from.holds_function())?);
        Some(test.ite(&read(result, to)?, &table(rest, from, to)?))
    };
    match parts(value)? {
        ("const", [result]) => read(result, to),
        ("store", [rest, key, result]) => entry(key, result, rest),
        ("lambda", [_, body]) => table(body, from, to),
        ("ite", [test, result, rest]) => entry(parts(test)?.1.get(1)?, result, rest),
        ("=", [_, key]) if to == Sort::bool() => Some(Expr::var(0, from).equals(&read(key, from)?)),
        _ => read(value, to),
    }
}

fn number(value: &Sexp) -> Option<BigRational> {
    match parts(value)? {
        ("-", [inner]) => Some(-number(inner)?),
        ("/", [above, below]) => {
            Some(number(above)? / number(below).filter(|q| *q != BigRational::default())?)
        }
        (digits, []) => {
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let scale = BigInt::from(10).pow(fraction.len() as u32);
            Some(BigRational::new(format!("{whole}{fraction}").parse().ok()?, scale))
        }
        _ => None,
    }
}

fn float(head: &str, args: &[Sexp]) -> Option<f64> {
    let atoms: Vec<&str> = args.iter().map(|arg| Some(parts(arg)?.0)).collect::<Option<_>>()?;
    let bits = |atom: &str| match atom.split_at_checked(2)? {
        ("#b", digits) => u64::from_str_radix(digits, 2).ok(),
        (_, digits) => u64::from_str_radix(digits, 16).ok(),
    };
    match (head, atoms.as_slice()) {
        ("fp", [sign, exponent, fraction]) => {
            Some(f64::from_bits(bits(sign)? << 63 | bits(exponent)? << 52 | bits(fraction)?))
        }
        ("_", ["+zero", ..]) => Some(0.0),
        ("_", ["-zero", ..]) => Some(-0.0),
        ("_", ["+oo", ..]) => Some(f64::INFINITY),
        ("_", ["-oo", ..]) => Some(f64::NEG_INFINITY),
        ("_", ["NaN", ..]) => Some(f64::NAN),
        _ => None,
    }
}
