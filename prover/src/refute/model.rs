//! Asks the solver for inputs that falsify a claim, and reads them as closed expressions.

use num_bigint::BigInt;
use num_rational::BigRational;
use oath_kernel::lang::{Float, Ty};
use oath_kernel::logic::{Expr, Op, Shape, Sort};
use oath_kernel::proof::{Arithmetic, Claim, Goal};
use oath_kernel::smt::Printer;
use oath_lemmas::terms::{is_nonlinear, simplest};
use oath_scheduler::{Answer, Sexp};

use crate::solver::{Solver, Theory};

/// A value for each variable of `claim`, which has no calls left. It is only a candidate.
pub fn counterexample(claim: &Claim, solver: &mut Solver, budget: u64) -> Option<Vec<Expr>> {
    let parts = claim.body().subterms();
    let arithmetic = if parts.iter().copied().any(is_nonlinear) {
        Arithmetic::Exact
    } else {
        Arithmetic::Opaque
    };
    let goal = Some(Goal { facts: Vec::new(), conclusion: claim.body().clone(), arithmetic })
        .filter(|goal| !goal.is_evident())?;
    let mut printer = Printer::new(arithmetic);
    parts.iter().filter(|part| part.size() >= 8).for_each(|part| _ = printer.name(part));
    printer.assert(&claim.body().negated());
    // A function is known only by what it gives where it is applied.
    let variables = Expr::vars(0, claim.variables());
    let applications = parts.iter().filter(|part| *part.op() == Op::Apply);
    let asked =
        variables.iter().chain(applications.flat_map(|part| part.args().iter().chain([*part])));
    let names: Vec<String> = asked.map(|term| printer.name(term).to_owned()).collect();
    let query = solver.in_time(Theory::of_goal(&goal).query(printer.script.text, budget, false));
    if !matches!(solver.solve(query.clone()).0, Answer::Sat | Answer::Incomplete) {
        return None;
    }
    let values = if names.is_empty() { Vec::new() } else { solver.farm.values(&query, &names)? };
    let (own, tables) = values.split_at_checked(variables.len())?;
    let input = |(value, variable): (&Sexp, &Expr)| {
        read(value, variable.sort(), tables).unwrap_or_else(|| simplest(variable.sort()))
    };
    Some(own.iter().zip(&variables).map(input).collect())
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

/// `tables` has three values for each application: the function, its argument and its result.
fn read(value: &Sexp, sort: Sort, tables: &[Sexp]) -> Option<Expr> {
    let (head, args) = parts(value)?;
    let op = match (sort.shape(), sort.ty()) {
        (Shape::Data(ctors), _) => {
            let ctor: usize = head.rsplit_once('c')?.1.parse().ok()?;
            let fields =
                args.iter().zip(ctors.get(ctor)?).map(|(arg, field)| read(arg, *field, tables));
            return Expr::checked(Op::Ctor(sort, ctor), fields.collect::<Option<_>>()?);
        }
        (&Shape::Arrow(from, to), _) => {
            let mut body = simplest(to);
            for row in tables.chunks_exact(3).filter(|row| row[0] == *value) {
                let result = read(&row[2], to, tables)?;
                body = match from.holds_function() {
                    true => result,
                    false => {
                        Expr::var(0, from).equals(&read(&row[1], from, tables)?).ite(&result, &body)
                    }
                };
            }
            return Some(body.abstracted(0, from));
        }
        (_, Ty::Bool) => Op::Bool(head.parse().ok()?),
        (_, Ty::Int) => Op::Int(number(value)?.to_integer()),
        (_, Ty::Rat) => Op::Rat(Box::new(number(value)?)),
        _ => Op::Float(Float::new(float(head, args)?)),
    };
    Expr::checked(op, Vec::new())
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
