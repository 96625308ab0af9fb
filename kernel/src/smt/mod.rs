//! A goal as SMT-LIB: its facts and the negation of its conclusion, with no quantifier.
//!
//! Symbols are numbered in order of first use, so the text depends on nothing but the goal.

mod symbols;
mod syntax;
mod terms;

use rustc_hash::{FxHashMap, FxHashSet};

pub use symbols::Printer;

use crate::logic::{Expr, Fun, Op, Sort};
use crate::proof::Goal;

/// Smaller terms read better repeated than named.
const SMALLEST_SHARED: u32 = 8;

/// A number of this many words is named, since a small term that holds it may be repeated.
const LONG_NUMBER: usize = 8;

/// A datatype with this many constructors is declared only for a goal that uses one of them.
pub const WIDE: usize = 64;

/// Declarations and assertions, and what their symbols stand for.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// One command a line.
    pub text: String,
    /// Sort `n` is `Dn`. A datatype has constructors `Dnc0`, ... and fields `Dnc0f0`, ...
    pub sorts: Vec<Sort>,
    /// Function `n` is `fn`.
    pub functions: Vec<Fun>,
    /// Variable `n` is `xn`.
    pub constants: Vec<Expr>,
}

impl Goal {
    /// A text that is unsatisfiable only if the goal holds.
    pub fn script(&self) -> Script {
        fn count<'a>(term: &'a Expr, uses: &mut FxHashMap<&'a Expr, u32>, all: &mut Vec<&'a Expr>) {
            if *uses.entry(term).and_modify(|uses| *uses += 1).or_insert(1) == 1 {
                term.args().iter().for_each(|arg| count(arg, uses, all));
                all.push(term);
            }
        }
        let denial = self.conclusion.negated();
        let facts = self.facts.iter().filter(|fact| fact.as_bool() != Some(true));
        let formulas: Vec<&Expr> = facts.chain([&denial]).collect();
        let (mut uses, mut terms) = Default::default();
        formulas.iter().for_each(|formula| count(formula, &mut uses, &mut terms));
        let mut printer = Printer::new(self.arithmetic);
        printer.opaque = untouched(&terms);
        for term in terms {
            if (term.size() >= SMALLEST_SHARED && uses[term] > 1) || term.words() >= LONG_NUMBER {
                printer.name(term);
            }
        }
        formulas.iter().for_each(|formula| printer.assert(formula));
        printer.script
    }
}

/// The wide datatypes whose values `terms` pass around, but never build or look into.
fn untouched(terms: &[&Expr]) -> FxHashSet<Sort> {
    let sorts = terms.iter().map(|term| term.sort());
    let mut wide: FxHashSet<Sort> = sorts.filter(|sort| sort.ctors().len() >= WIDE).collect();
    for term in terms {
        match term.op() {
            Op::Ctor(sort, _) => wide.remove(sort),
            Op::Is(_) | Op::Sel(..) => wide.remove(&term.args()[0].sort()),
            _ => false,
        };
    }
    wide
}
