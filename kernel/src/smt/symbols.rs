//! Names sorts, functions and constants by position, and declares each before its first use.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use smtlib_lowlevel::Storage;
use smtlib_lowlevel::ast::{
    Command, ConstructorDec, DatatypeDec, FunctionDef, SelectorDec, SortDec, SortedVar,
};
use smtlib_lowlevel::lexicon::Numeral;

use super::Script;
use super::syntax::Syntax;
use crate::lang::Ty;
use crate::logic::{Expr, Fun, FunKind, Shape, Sort};
use crate::proof::Arithmetic;

/// Writes a script, one command after another.
pub struct Printer {
    /// What has been written. Taking its text leaves the symbols declared.
    pub script: Script,
    pub(super) arithmetic: Arithmetic,
    /// The variables, and the terms that have a definition of their own.
    pub(super) names: FxHashMap<Expr, String>,
    /// The datatypes that are declared without their constructors.
    pub(super) opaque: FxHashSet<Sort>,
    functions: FxHashMap<Fun, usize>,
    helpers: FxHashSet<String>,
}

impl Printer {
    /// A printer that has declared nothing.
    pub fn new(arithmetic: Arithmetic) -> Self {
        let (script, names, opaque, functions, helpers) = Default::default();
        Self { script, arithmetic, names, opaque, functions, helpers }
    }

    /// Asserts a formula.
    pub fn assert(&mut self, formula: &Expr) {
        let storage = Storage::new();
        let term = self.term(Syntax(&storage), formula);
        self.write(Command::Assert(term));
    }

    /// A symbol for `term`, which then stands for it wherever it occurs.
    pub fn name(&mut self, term: &Expr) -> &str {
        if !self.names.contains_key(term) {
            let storage = Storage::new();
            let (syntax, sort) = (Syntax(&storage), self.sort(term.sort()));
            let body = self.term(syntax, term);
            // Printing a variable has named it.
            if !self.names.contains_key(term) {
                let name = format!("s{}", self.names.len() - self.script.constants.len());
                let definition = FunctionDef(syntax.symbol(&name), &[], syntax.sort(&sort), body);
                self.write(Command::DefineFun(definition));
                self.names.insert(term.clone(), name);
            }
        }
        &self.names[term]
    }

    fn write(&mut self, command: Command) {
        writeln!(self.script.text, "{command}").expect("a string accepts any text");
    }

    /// An arrow is a sort about which nothing is assumed, not even that equal results make equal
    /// functions. The functions of the model are one reading of it.
    pub(super) fn sort(&mut self, sort: Sort) -> String {
        let known = self.script.sorts.iter().position(|known| *known == sort);
        match (sort.shape(), sort.ty(), known) {
            (.., Some(number)) => format!("D{number}"),
            (Shape::Scalar, Ty::Int, _) => "Int".into(),
            (Shape::Scalar, Ty::Bool, _) => "Bool".into(),
            (Shape::Scalar, Ty::Rat, _) => "Real".into(),
            (Shape::Scalar, ..) => "Float64".into(),
            (Shape::Data(_), ..) if !self.opaque.contains(&sort) => {
                self.declare_group(sort);
                self.sort(sort)
            }
            _ => {
                self.script.sorts.push(sort);
                let (storage, name) = (Storage::new(), self.sort(sort));
                let symbol = Syntax(&storage).symbol(&name);
                self.write(Command::DeclareSort(symbol, Numeral::from_usize(0)));
                name
            }
        }
    }

    /// Declares the datatypes that recur with `sort` as one block, after all else that they hold.
    fn declare_group(&mut self, sort: Sort) {
        let storage = Storage::new();
        let syntax = Syntax(&storage);
        let recurs =
            |other: &Sort| !self.opaque.contains(other) && other.reachable().contains(&sort);
        let (group, held): (Vec<Sort>, Vec<Sort>) = sort.reachable().into_iter().partition(recurs);
        for other in held {
            self.sort(other);
        }
        self.script.sorts.extend(&group);
        let (mut names, mut bodies) = (Vec::new(), Vec::new());
        for member in group {
            let name = self.sort(member);
            let mut ctors = Vec::new();
            for (ctor, fields) in member.ctors().iter().enumerate() {
                let selector = |(field, sort): (usize, &Sort)| {
                    let symbol = syntax.symbol(&format!("{name}c{ctor}f{field}"));
                    SelectorDec(symbol, syntax.sort(&self.sort(*sort)))
                };
                let selectors: Vec<_> = fields.iter().enumerate().map(selector).collect();
                let symbol = syntax.symbol(&format!("{name}c{ctor}"));
                ctors.push(ConstructorDec(symbol, storage.alloc_slice(&selectors)));
            }
            names.push(SortDec(syntax.symbol(&name), Numeral::from_usize(0)));
            bodies.push(DatatypeDec::DatatypeDec(storage.alloc_slice(&ctors)));
        }
        let (names, bodies) = (storage.alloc_slice(&names), storage.alloc_slice(&bodies));
        self.write(Command::DeclareDatatypes(names, bodies));
    }

    pub(super) fn constant(&mut self, variable: &Expr) -> String {
        let name = format!("x{}", self.script.constants.len());
        self.declare(&name, &[], variable.sort());
        self.script.constants.push(variable.clone());
        self.names.insert(variable.clone(), name.clone());
        name
    }

    /// A closure's symbol makes its function value.
    pub(super) fn function(&mut self, fun: Fun) -> String {
        if let Some(number) = self.functions.get(&fun) {
            return format!("f{number}");
        }
        let name = format!("f{}", self.functions.len());
        self.functions.insert(fun, self.functions.len());
        self.script.functions.push(fun);
        match (fun.kind(), fun.params().split_last()) {
            (FunKind::Closure, Some((last, captures))) => {
                self.declare(&name, captures, Sort::arrow(*last, fun.result()));
            }
            _ => self.declare(&name, fun.params(), fun.result()),
        }
        name
    }

    fn declare(&mut self, name: &str, params: &[Sort], result: Sort) {
        let storage = Storage::new();
        let syntax = Syntax(&storage);
        let params: Vec<_> = params.iter().map(|sort| syntax.sort(&self.sort(*sort))).collect();
        let result = syntax.sort(&self.sort(result));
        self.write(Command::DeclareFun(syntax.symbol(name), storage.alloc_slice(&params), result));
    }

    /// A function about which nothing is assumed, named after its job and its first parameter.
    pub(super) fn uninterpreted(&mut self, job: &str, params: &[Sort], result: Sort) -> String {
        let name = format!("{job}_{}", self.sort(params[0]));
        if self.helpers.insert(name.clone()) {
            self.declare(&name, params, result);
        }
        name
    }

    /// Truncating division or remainder. SMT-LIB's own are Euclidean, which differs only on a
    /// negative dividend that leaves a remainder: there the quotient is one step further from zero.
    pub(super) fn truncating(&mut self, name: &str, euclidean: &str) -> String {
        if self.helpers.insert(name.into()) {
            let storage = Storage::new();
            let syntax = Syntax(&storage);
            let params = ["a", "b"].map(|name| SortedVar(syntax.symbol(name), syntax.sort("Int")));
            let args = ["a", "b"].map(|name| syntax.apply(name, &[]));
            let (zero, one) = (syntax.numeral("0"), syntax.numeral("1"));
            let exact = syntax.apply("=", &[syntax.apply("mod", &args), zero]);
            let agrees = syntax.apply("or", &[syntax.apply(">=", &[args[0], zero]), exact]);
            let value = syntax.apply(euclidean, &args);
            let [up, down] = if euclidean == "div" { ["+", "-"] } else { ["-", "+"] }.map(|op| {
                syntax.apply(op, &[value, if euclidean == "div" { one } else { args[1] }])
            });
            let corrected = syntax.apply("ite", &[syntax.apply(">", &[args[1], zero]), up, down]);
            let body = syntax.apply("ite", &[agrees, value, corrected]);
            let (name, params) = (syntax.symbol(name), storage.alloc_slice(&params));
            self.write(Command::DefineFun(FunctionDef(name, params, syntax.sort("Int"), body)));
        }
        name.into()
    }
}
