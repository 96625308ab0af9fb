//! Prints the search as it goes, for work on the prover.
#![allow(missing_docs, clippy::all, unused_comparisons)]
use oath_kernel::lang::{Hash, Ty};
use oath_kernel::logic::{Expr, Fun, FunKind, Op};
use std::sync::{LazyLock, Mutex};
pub static NAMES: Mutex<Vec<(Hash, String, Vec<String>)>> = Mutex::new(Vec::new());
pub static LEVEL: LazyLock<u8> =
    LazyLock::new(|| std::env::var("TRACE").map_or(0, |v| v.parse().unwrap()));
fn fun(f: Fun) -> String {
    match f.kind() {
        FunKind::Stored(code, _) => NAMES.lock().unwrap().iter().find(|n| n.0 == *code).map_or(
            format!("INV{}", f.params().len())
                + if f.result().ctors().is_empty() { "p" } else { "" },
            |n| n.1.clone(),
        ),
        FunKind::Safe(o) => format!("safe:{}", fun(*o)),
        FunKind::Closure => format!("λ[{}]", show(f.definition().body.as_ref().unwrap())),
        k => format!("{k:?}").chars().take(4).collect(),
    }
}
fn ctor(t: &Ty, c: usize) -> String {
    match t {
        Ty::Data(h, _) => {
            NAMES.lock().unwrap().iter().find(|n| n.0 == *h).map_or("?".into(), |n| n.2[c].clone())
        }
        _ => "rec".into(),
    }
}
pub fn show(e: &Expr) -> String {
    if e.size() > 400 {
        return "BIG".into();
    }
    let a: Vec<String> = e.args().iter().map(show).collect();
    let head = match e.op() {
        Op::Var(i, _) => {
            if *i >= 10000 {
                format!("?{}", i - 10000)
            } else {
                format!("x{i}")
            }
        }
        Op::Int(n) => n.to_string(),
        Op::Bool(b) => b.to_string(),
        Op::Prim(p) => p.name().into(),
        Op::Ite if a[2] == "true" => return format!("{} => {}", a[0], a[1]),
        Op::Ite => "if".into(),
        Op::Ctor(s, c) => ctor(s.ty(), *c),
        Op::Is(c) => format!("is{}", ctor(e.args()[0].sort().ty(), *c)),
        Op::Sel(c, f) => {
            return match e.args()[0].sort().ty() {
                Ty::Record(fs) => format!("{}.{}", a[0], fs[*f].0),
                t => format!("{}.{}{f}", a[0], ctor(t, *c)),
            };
        }
        Op::Call(f) | Op::Lambda(f) => fun(*f),
        o => format!("{o:?}"),
    };
    if a.is_empty() { head } else { format!("({head} {})", a.join(" ")) }
}
#[macro_export]
macro_rules! trace { ($l:expr, $($t:tt)*) => { if *$crate::trace::LEVEL >= $l { #[allow(unused_imports)] use $crate::trace::show; eprintln!($($t)*) } } }
