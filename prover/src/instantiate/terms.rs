//! The terms of one dialogue, numbered, and the text that has told the solver of them.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::Arithmetic;
use oath_kernel::smt::Printer;
use oath_lemmas::terms::{is_literal, is_nonlinear};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub type Id = usize;

pub struct Term {
    pub expr: Expr,
    pub args: SmallVec<[Id; 4]>,
    /// Its operator's number.
    pub head: usize,
    /// The level of the instance that brought it in.
    pub level: u8,
    /// Whether the solver knows of it.
    pub is_told: bool,
}

pub struct Terms {
    all: Vec<Term>,
    ids: FxHashMap<Expr, Id>,
    heads: FxHashMap<Op, usize>,
    pub printer: Printer,
    /// The terms whose values are read from each model, and their symbols.
    pub asked: Vec<Id>,
    pub question: String,
}

impl Terms {
    pub fn new(arithmetic: Arithmetic) -> Self {
        let (all, ids, heads, asked, question) = Default::default();
        Self { all, ids, heads, printer: Printer::new(arithmetic), asked, question }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn find(&self, expr: &Expr) -> Option<Id> {
        self.ids.get(expr).copied()
    }

    pub fn head(&self, op: &Op) -> Option<usize> {
        self.heads.get(op).copied()
    }

    pub fn intern(&mut self, expr: &Expr, level: u8) -> Id {
        if let Some(known) = self.find(expr) {
            return known;
        }
        let args = expr.args().iter().map(|arg| self.intern(arg, level)).collect();
        let head = self.head(expr.op()).unwrap_or_else(|| {
            self.heads.insert(expr.op().clone(), self.heads.len());
            self.heads.len() - 1
        });
        self.all.push(Term { expr: expr.clone(), args, head, level, is_told: false });
        self.ids.insert(expr.clone(), self.all.len() - 1);
        self.all.len() - 1
    }

    /// Defines a formula that will be assumed, and returns its symbol.
    pub fn tell(&mut self, formula: Id) -> String {
        let Term { expr, args, .. } = &self.all[formula];
        let (expr, args) = (expr.clone(), args.clone());
        // What is assumed need not be asked, and an equation of data is dear to evaluate.
        match expr.op() {
            Op::Prim(Prim::Eq) => args.into_iter().for_each(|arg| self.tell_part(arg)),
            _ => self.tell_part(formula),
        }
        self.printer.name(&expr).to_owned()
    }

    fn tell_part(&mut self, id: Id) {
        if std::mem::replace(&mut self.all[id].is_told, true) {
            return;
        }
        self.all[id].args.clone().into_iter().for_each(|arg| self.tell_part(arg));
        let expr = &self.all[id].expr;
        if is_atom(expr) {
            self.asked.push(id);
            self.question.extend([self.printer.name(expr), " "]);
        } else if expr.size() > 12 {
            self.printer.name(expr);
        }
    }
}

impl std::ops::Index<Id> for Terms {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        &self.all[id]
    }
}

/// Whether `expr` is a truth value or an Int that does not follow from those of its arguments.
fn is_atom(expr: &Expr) -> bool {
    let is_scalar = |sort| sort == Sort::int() || sort == Sort::bool();
    is_scalar(expr.sort())
        && match expr.op() {
            Op::Ite => false,
            Op::Prim(Prim::Div | Prim::Rem) => true,
            Op::Prim(_) => is_nonlinear(expr) || !is_scalar(expr.args()[0].sort()),
            _ => !is_literal(expr),
        }
}
