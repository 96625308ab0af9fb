//! Each numeric primitive on edge values, against the evaluator. Comparisons hold the operands in
//! place, so that Z3's theories answer and not its constant folding.

use oath_kernel::lang::{Prim, Prop, Term};

use crate::support::{Program, Solver, certificate, leaf};

const BUDGET: u64 = 3_000_000;

/// Where the primitive is `exact` its value is provable. It is never provable that it has another.
/// An operand marked `=` is held by an equation instead.
fn check(prims: &[&str], ty: &str, operands: &[&[&str]], exact: bool) {
    let (program, solver) = (Program::new(""), Solver::new());
    for (prim, operands) in prims.iter().flat_map(|p| operands.iter().map(move |o| (p, o))) {
        let names = &["a", "b"][..operands.len()];
        let pin = |(name, value): (&&str, &&str)| match *value {
            "nanf" => format!("(not (fp-eq {name} {name}))"),
            _ if value.starts_with('=') => format!("(== {name} {})", &value[1..]),
            "0f" | "-0f" => format!("(== {name} {value})"),
            _ => format!("(and (<= {name} {value}) (<= {value} {name}))"),
        };
        let pins = names.iter().zip(*operands).map(pin);
        let pinned = pins.reduce(|a, b| format!("(and {a} {b})")).unwrap();
        let binders: String = names.iter().map(|name| format!("({name} {ty})")).collect();
        let Prop { binders, body: pinned } = program.prop(&format!("[{binders}] {pinned}"));
        let variables = (0..names.len() as u32).rev().map(Term::Var).collect();
        let call = Term::Prim(Prim::from_name(prim).unwrap(), variables);
        let proves = |body: Term| {
            let body = Term::If(pinned.clone().into(), body.into(), Term::Bool(true).into());
            let claim = program.lower(&Prop { binders: binders.clone(), body });
            solver.proves(&claim, &certificate(leaf(&[])), BUDGET)
        };
        let text = format!("({prim} {})", operands.join(" ").replace('=', ""));
        let equals = |other| Term::Prim(Prim::Eq, vec![call.clone(), other]);
        if let Ok(value) = program.run(&text).1 {
            let agrees = equals(value);
            assert!(!proves(Term::Prim(Prim::Not, vec![agrees.clone()])), "{text} is misread");
            assert!(!exact || proves(agrees), "{text} is not provable");
        } else {
            assert!(!proves(equals(call.clone())), "{text} is provably safe");
        }
    }
}

#[test]
fn integers() {
    let pairs: &[&[&str]] = &[
        &["7", "2"],
        &["-7", "2"],
        &["7", "-2"],
        &["-7", "-2"],
        &["3", "3"],
        &["0", "0"],
        &["-9223372036854775808", "-1"],
        &["-1000000000000000000000000000000000000000001", "10"],
    ];
    check(&["+", "-", "*", "/", "%", "<", "<=", "=="], "Int", pairs, true);
    check(&["neg", "to-rat"], "Int", &[&["-3"], &["0"]], true);
    check(&["to-float"], "Int", &[&["0"], &["-9007199254740993"]], false);
}

#[test]
fn rationals() {
    let pairs: &[&[&str]] = &[&["-7/2", "1/3"], &["1/3", "1/3"], &["1/2", "0/1"]];
    check(&["+", "-", "*", "/", "<", "<=", "=="], "Rat", pairs, true);
    check(&["neg", "floor"], "Rat", &[&["-7/2"], &["7/2"], &["-3/1"]], true);
    check(&["to-float"], "Rat", &[&["1/3"], &["1e400"], &["-1e-400"]], false);
}

#[test]
fn floats() {
    let pairs: &[&[&str]] =
        &[&["0.1f", "0.2f"], &["0f", "-0f"], &["inff", "inff"], &["nanf", "1f"]];
    check(&["+", "-", "<", "<=", "==", "fp-eq"], "Float", pairs, true);
    // Z3 takes seconds over these unless it can substitute the operands.
    check(&["*", "/"], "Float", &[&["=0.1f", "=3f"], &["=1f", "=-0f"], &["=inff", "=0f"]], true);
    check(&["neg"], "Float", &[&["0f"], &["nanf"], &["5e-324f"]], true);
    let values: &[&[&str]] = &[&["0.25f"], &["-0.375f"], &["5e-324f"], &["-inff"], &["nanf"]];
    check(&["to-rat", "floor"], "Float", values, false);
}
