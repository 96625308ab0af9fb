//! Names sorts, functions and constants by position, and declares each before its first use.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use smtlib_lowlevel::ast::{
    self, Command, ConstructorDec, DatatypeDec, FunctionDef, SelectorDec, SortDec, SortedVar,
};
use smtlib_lowlevel::lexicon::Numeral;

use super::Script;
use super::syntax::{FUEL, Syntax, Term};
use crate::lang::Ty;
use crate::logic::{Expr, Fun, FunKind, Shape, Sort};

pub(super) struct Symbols<'st> {
    pub syntax: Syntax<'st>,
    script: Script,
    declarations: Vec<Command<'st>>,
    /// Each function's number, and how many of its copies are declared.
    functions: FxHashMap<Fun, (usize, usize)>,
    helpers: FxHashSet<&'static str>,
}

impl<'st> Symbols<'st> {
    pub fn new(syntax: Syntax<'st>) -> Self {
        let (script, functions, helpers) = Default::default();
        Self { syntax, script, declarations: Vec::new(), functions, helpers }
    }

    pub fn finish(mut self, assertions: &[Command<'st>]) -> Script {
        for command in self.declarations.iter().chain(assertions) {
            writeln!(self.script.text, "{command}").expect("a string accepts any text");
        }
        self.script
    }

    pub fn sort(&mut self, sort: Sort) -> ast::Sort<'st> {
        let syntax = self.syntax;
        match (sort.shape(), sort.ty()) {
            (Shape::Arrow(from, to), _) => {
                syntax.sort("Array", &[self.sort(*from), self.sort(*to)])
            }
            (Shape::Data(_), _) => syntax.sort(&self.datatype(sort), &[]),
            (_, Ty::Int) => syntax.sort("Int", &[]),
            (_, Ty::Bool) => syntax.sort("Bool", &[]),
            (_, Ty::Rat) => syntax.sort("Real", &[]),
            _ => syntax.sort("Float64", &[]),
        }
    }

    pub fn datatype(&mut self, sort: Sort) -> String {
        if !self.script.datatypes.contains(&sort) {
            self.declare_group(sort);
        }
        format!("D{}", self.script.datatypes.iter().take_while(|known| **known != sort).count())
    }

    /// Declares the datatypes that recur with `sort` as one block, after all else that they hold.
    fn declare_group(&mut self, sort: Sort) {
        let (syntax, storage) = (self.syntax, self.syntax.0);
        let (group, held): (Vec<Sort>, Vec<Sort>) =
            sort.reachable().into_iter().partition(|other| other.reachable().contains(&sort));
        for other in held {
            self.sort(other);
        }
        self.script.datatypes.extend(&group);
        let (mut names, mut bodies) = (Vec::new(), Vec::new());
        for member in group {
            let name = self.datatype(member);
            let mut ctors = Vec::new();
            for (ctor, fields) in member.ctors().iter().enumerate() {
                let selector = |(field, sort): (usize, &Sort)| {
                    SelectorDec(syntax.symbol(&format!("{name}c{ctor}f{field}")), self.sort(*sort))
                };
                let selectors: Vec<_> = fields.iter().enumerate().map(selector).collect();
                let symbol = syntax.symbol(&format!("{name}c{ctor}"));
                ctors.push(ConstructorDec(symbol, storage.alloc_slice(&selectors)));
            }
            names.push(SortDec(syntax.symbol(&name), Numeral::from_usize(0)));
            bodies.push(DatatypeDec::DatatypeDec(storage.alloc_slice(&ctors)));
        }
        let (names, bodies) = (storage.alloc_slice(&names), storage.alloc_slice(&bodies));
        self.declarations.push(Command::DeclareDatatypes(names, bodies));
    }

    pub fn constant(&mut self, variable: &Expr) -> String {
        let number = self.script.constants.iter().take_while(|known| *known != variable).count();
        let name = format!("x{number}");
        if number == self.script.constants.len() {
            self.script.constants.push(variable.clone());
            self.declare(&name, &[], variable.sort());
        }
        name
    }

    /// The copy of `fun` with this much fuel. A closure's symbol makes its function value.
    pub fn function(&mut self, fun: Fun, fuel: u8) -> String {
        let (number, declared) = *self.functions.entry(fun).or_insert_with(|| {
            self.script.functions.push(fun);
            (self.script.functions.len() - 1, 0)
        });
        let name = |copy: usize| {
            if copy == 0 { format!("f{number}") } else { format!("f{number}_{copy}") }
        };
        let wanted = if fun.definition().recursive { usize::from(fuel) } else { 0 };
        for copy in declared..=wanted {
            self.functions.insert(fun, (number, copy + 1));
            match (fun.kind(), fun.params().split_last()) {
                (FunKind::Closure, Some((last, captures))) => {
                    self.declare(&name(copy), captures, Sort::arrow(*last, fun.result()));
                }
                _ => self.declare(&name(copy), fun.params(), fun.result()),
            }
            if copy > 0 {
                self.equate(&name(copy), &name(copy - 1), fun.params());
            }
        }
        name(wanted)
    }

    fn equate(&mut self, upper: &str, lower: &str, params: &[Sort]) {
        let syntax = self.syntax;
        let (variables, args) = self.parameters(params);
        let call = syntax.apply(upper, &args);
        let equal = syntax.apply("=", &[call, syntax.apply(lower, &args)]);
        self.declarations.push(Command::Assert(syntax.forall(
            FUEL,
            &variables,
            &[vec![call]],
            equal,
        )));
    }

    fn parameters(&mut self, sorts: &[Sort]) -> (Vec<SortedVar<'st>>, Vec<Term<'st>>) {
        let syntax = self.syntax;
        let parameter = |(index, sort): (usize, &Sort)| {
            let name = format!("y{index}");
            (SortedVar(syntax.symbol(&name), self.sort(*sort)), syntax.apply(&name, &[]))
        };
        sorts.iter().enumerate().map(parameter).unzip()
    }

    fn declare(&mut self, name: &str, params: &[Sort], result: Sort) {
        let params: Vec<_> = params.iter().map(|sort| self.sort(*sort)).collect();
        let (name, params) = (self.syntax.symbol(name), self.syntax.0.alloc_slice(&params));
        let command = Command::DeclareFun(name, params, self.sort(result));
        self.declarations.push(command);
    }

    /// A function about which nothing is assumed.
    pub fn uninterpreted(
        &mut self,
        name: &'static str,
        params: &[Sort],
        result: Sort,
    ) -> &'static str {
        if self.helpers.insert(name) {
            self.declare(name, params, result);
        }
        name
    }

    /// Truncating division or remainder. SMT-LIB's own are Euclidean, which differs only on a
    /// negative dividend that leaves a remainder: there the quotient is one step further from zero.
    pub fn truncating(&mut self, name: &'static str, euclidean: &str) -> &'static str {
        if self.helpers.insert(name) {
            let syntax = self.syntax;
            let (params, args) = self.parameters(&[Sort::int(); 2]);
            let (zero, one) = (syntax.numeral("0"), syntax.numeral("1"));
            let exact = syntax.apply("=", &[syntax.apply("mod", &args), zero]);
            let agrees = syntax.apply("or", &[syntax.apply(">=", &[args[0], zero]), exact]);
            let value = syntax.apply(euclidean, &args);
            let [up, down] = if euclidean == "div" { ["+", "-"] } else { ["-", "+"] }.map(|op| {
                syntax.apply(op, &[value, if euclidean == "div" { one } else { args[1] }])
            });
            let corrected = syntax.apply("ite", &[syntax.apply(">", &[args[1], zero]), up, down]);
            let body = syntax.apply("ite", &[agrees, value, corrected]);
            let (params, int) = (syntax.0.alloc_slice(&params), self.sort(Sort::int()));
            self.declarations.push(Command::DefineFun(FunctionDef(
                syntax.symbol(name),
                params,
                int,
                body,
            )));
        }
        name
    }
}
