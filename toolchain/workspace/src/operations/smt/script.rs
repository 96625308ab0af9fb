//! Prints the logic's formulas with the datatypes and recursive definitions that they need.

use std::collections::HashMap;

use oath_kernel::{
    lang::{Hash, Prim, Ty},
    logic::{Expr, Fun, FunKind, Op, Shape, Sort},
};
use oath_prover::Presenter;
use oath_syntax::Constructor;

use super::names::Symbols;
use crate::program::Program;

/// Smaller terms read better repeated than bound by `let`.
const SMALLEST_SHARED: u32 = 16;

/// The commands that deny `formula`, which is over `variables` and belongs to `definition`.
pub fn denial(
    program: &Program,
    definition: Hash,
    names: &[String],
    variables: &[Expr],
    formula: &Expr,
) -> String {
    let mut script = Script {
        program,
        presenter: Presenter::around(&program.env, definition),
        symbols: Symbols::default(),
        datatypes: HashMap::new(),
        functions: HashMap::new(),
        commands: Vec::new(),
        axioms: Vec::new(),
    };
    let (binders, body) = script.under(names, variables, formula);
    let goal = format!("(assert (not {}))", forall(&binders, body));
    script.commands.into_iter().chain(script.axioms).chain([goal]).map(|line| line + "\n").collect()
}

struct Script<'a> {
    program: &'a Program,
    presenter: Presenter<'a>,
    symbols: Symbols,
    datatypes: HashMap<Sort, Datatype>,
    functions: HashMap<Fun, String>,
    /// Declarations and definitions, each after those that it uses.
    commands: Vec<String>,
    /// What is asserted of declared functions. It may mention any definition, so it comes last.
    axioms: Vec<String>,
}

struct Datatype {
    name: String,
    /// Each constructor, and its selectors.
    ctors: Vec<(String, Vec<String>)>,
}

/// A bound variable's symbol and sort.
type Binder = (String, String);

impl Script<'_> {
    fn sort(&mut self, sort: Sort) -> String {
        match (sort.shape(), sort.ty()) {
            (Shape::Arrow(from, to), _) => {
                format!("(Array {} {})", self.sort(*from), self.sort(*to))
            }
            (Shape::Data(_), _) => self.datatype(sort).name.clone(),
            (_, Ty::Int) => "Int".into(),
            (_, Ty::Bool) => "Bool".into(),
            (_, Ty::Rat) => "Real".into(),
            _ => "Float64".into(),
        }
    }

    /// Declares the datatypes that recur with `sort` as one block, after all else that they hold.
    fn datatype(&mut self, sort: Sort) -> &Datatype {
        if !self.datatypes.contains_key(&sort) {
            let (group, held): (Vec<_>, Vec<_>) =
                sort.reachable().into_iter().partition(|other| other.reachable().contains(&sort));
            held.into_iter().for_each(|other| drop(self.sort(other)));
            group.iter().for_each(|member| self.name_datatype(*member));
            let heads: Vec<_> =
                group.iter().map(|member| format!("({} 0)", self.sort(*member))).collect();
            let bodies: Vec<_> = group.iter().map(|member| self.constructors(*member)).collect();
            let (heads, bodies) = (heads.join(" "), bodies.join("\n   "));
            self.commands.push(format!("(declare-datatypes ({heads})\n  ({bodies}))"));
        }
        &self.datatypes[&sort]
    }

    fn name_datatype(&mut self, sort: Sort) {
        let name = self.symbols.fresh(&self.program.printer().ty(sort.ty()));
        let ctor = |(index, fields): (usize, &Vec<Sort>)| {
            let ctor = match sort.ty() {
                Ty::Data(hash, _) => self
                    .program
                    .names
                    .constructor_name(Constructor { hash: *hash, index: index as u32 }),
                _ => "record".to_owned(),
            };
            let ctor = self.symbols.fresh(&ctor);
            let selector = |field: usize| match sort.ty() {
                Ty::Record(names) => self.symbols.fresh(&format!("{ctor}.{}", names[field].0)),
                _ => self.symbols.fresh(&format!("{ctor}.{field}")),
            };
            let selectors = (0..fields.len()).map(selector).collect();
            (ctor, selectors)
        };
        let ctors = sort.ctors().iter().enumerate().map(ctor).collect();
        self.datatypes.insert(sort, Datatype { name, ctors });
    }

    fn constructors(&mut self, sort: Sort) -> String {
        let mut ctors = Vec::new();
        for ((ctor, selectors), fields) in
            self.datatypes[&sort].ctors.clone().into_iter().zip(sort.ctors())
        {
            let fields = selectors.iter().zip(fields);
            let fields: String =
                fields.map(|(name, field)| format!(" ({name} {})", self.sort(*field))).collect();
            ctors.push(format!("({ctor}{fields})"));
        }
        format!("({})", ctors.join(" "))
    }

    fn function(&mut self, fun: Fun) -> String {
        if let Some(known) = self.functions.get(&fun) {
            return known.clone();
        }
        let (wanted, params) = match fun.kind() {
            FunKind::Stored(code, _) => {
                let hash = self.presenter.definition(*code);
                let params =
                    self.program.names.naming(&hash).map(|naming| naming.param_names.clone());
                (self.program.names.name(&hash), params.unwrap_or_default())
            }
            FunKind::Hmac => ("hmac-sha256".to_owned(), Vec::new()),
            _ => ("fn".to_owned(), Vec::new()),
        };
        let name = self.symbols.fresh(&wanted);
        self.functions.insert(fun, name.clone());
        let (definition, variables) = (fun.definition(), Expr::vars(0, fun.params()));
        match (&definition.body, fun.kind(), fun.params().split_last()) {
            // A function value is an array, which an axiom fills.
            (Some(body), FunKind::Closure, Some((last, captures))) => {
                self.declare(&name, captures, Sort::arrow(*last, fun.result()));
                let (binders, body) = self.under(&params, &variables, body);
                let args: Vec<_> = binders.iter().map(|(name, _)| name.clone()).collect();
                let equation = format!("(= {} {body})", closure_call(&name, &args));
                self.axioms.push(format!("(assert {})", forall(&binders, equation)));
            }
            (Some(body), ..) => {
                let (binders, body) = self.under(&params, &variables, body);
                let command = if definition.recursive { "define-fun-rec" } else { "define-fun" };
                let (binders, result) = (listed(&binders), self.sort(fun.result()));
                self.commands.push(format!("({command} {name} {binders} {result}\n  {body})"));
            }
            _ => self.declare(&name, fun.params(), fun.result()),
        }
        name
    }

    fn declare(&mut self, name: &str, params: &[Sort], result: Sort) {
        let params: Vec<_> = params.iter().map(|sort| self.sort(*sort)).collect();
        let command = format!("(declare-fun {name} ({}) {})", params.join(" "), self.sort(result));
        self.once(command);
    }

    fn once(&mut self, command: String) {
        if !self.commands.contains(&command) {
            self.commands.push(command);
        }
    }

    /// Binders for `variables`, and `root` over them with what it shares bound by `let`.
    fn under(
        &mut self,
        names: &[String],
        variables: &[Expr],
        root: &Expr,
    ) -> (Vec<Binder>, String) {
        // A local starts with `?` instead of `$`, so that it hides no global.
        let mut locals = Symbols::default();
        let (mut binders, mut texts) = (Vec::new(), HashMap::new());
        for (at, variable) in variables.iter().enumerate() {
            let name =
                format!("?{}", &locals.fresh(names.get(at).map_or("x", String::as_str))[1..]);
            texts.insert(variable, name.clone());
            binders.push((name, self.sort(variable.sort())));
        }
        let (subterms, mut uses) = (root.subterms(), HashMap::<&Expr, usize>::new());
        subterms
            .iter()
            .flat_map(|expr| expr.args())
            .for_each(|arg| *uses.entry(arg).or_default() += 1);
        let mut lets = Vec::new();
        for expr in subterms.into_iter().filter(|expr| !matches!(expr.op(), Op::Var(..))) {
            let args: Vec<_> = expr.args().iter().map(|arg| texts[arg].clone()).collect();
            let mut text = self.node(expr, &args);
            if expr.size() >= SMALLEST_SHARED && uses.get(expr).is_some_and(|count| *count > 1) {
                let name = format!("shared{}", lets.len());
                lets.push(format!("(let (({name} {text})) "));
                text = name;
            }
            texts.insert(expr, text);
        }
        (binders, format!("{}{}{}", lets.concat(), texts[root], ")".repeat(lets.len())))
    }

    fn node(&mut self, expr: &Expr, args: &[String]) -> String {
        let operand = || expr.args()[0].sort();
        let head = match expr.op() {
            Op::Int(n) => return signed(&n.to_string(), ""),
            Op::Rat(q) => {
                return format!("(/ {} {}.0)", signed(&q.numer().to_string(), ".0"), q.denom());
            }
            Op::Float(x) => {
                let bits = format!("{:064b}", x.get().to_bits());
                return format!("(fp #b{} #b{} #b{})", &bits[..1], &bits[1..12], &bits[12..]);
            }
            Op::Bool(truth) => truth.to_string(),
            Op::Ite if expr.args()[2].as_bool() == Some(true) => return apply("=>", &args[..2]),
            Op::Ite => "ite".into(),
            Op::Ctor(sort, ctor) => self.datatype(*sort).ctors[*ctor].0.clone(),
            Op::Is(ctor) => format!("(_ is {})", self.datatype(operand()).ctors[*ctor].0),
            Op::Sel(ctor, field) => self.datatype(operand()).ctors[*ctor].1[*field].clone(),
            Op::Call(fun) if matches!(fun.kind(), FunKind::Closure) => {
                return closure_call(&self.function(*fun), args);
            }
            Op::Call(fun) | Op::Lambda(fun) => self.function(*fun),
            Op::Apply => "select".into(),
            Op::Prim(Prim::Floor) if operand() == Sort::float() => {
                return format!("(to_int {})", apply(self.primitive(Prim::ToRat, operand()), args));
            }
            Op::Prim(prim) => self.primitive(*prim, operand()).into(),
            Op::Var(..) | Op::Finite | Op::Always => {
                unreachable!("variables have their binders, and only definedness has the others")
            }
        };
        apply(&head, args)
    }

    fn primitive(&mut self, prim: Prim, operand: Sort) -> &'static str {
        match (prim, operand.ty()) {
            (Prim::Div, Ty::Int) => self.truncating("oath_tquo", "div"),
            (Prim::Rem, _) => self.truncating("oath_trem", "mod"),
            (Prim::Add, Ty::Float) => "fp.add RNE",
            (Prim::Sub, Ty::Float) => "fp.sub RNE",
            (Prim::Mul, Ty::Float) => "fp.mul RNE",
            (Prim::Div, Ty::Float) => "fp.div RNE",
            (Prim::Neg, Ty::Float) => "fp.neg",
            (Prim::Lt, Ty::Float) => "fp.lt",
            (Prim::Le, Ty::Float) => "fp.leq",
            (Prim::FpEq, _) => "fp.eq",
            (Prim::ToRat, Ty::Float) => self.opaque("float_to_rat", operand, Sort::rat()),
            (Prim::ToFloat, Ty::Int) => self.opaque("int_to_float", operand, Sort::float()),
            (Prim::ToFloat, _) => self.opaque("rat_to_float", operand, Sort::float()),
            (Prim::ToRat, _) => "to_real",
            (Prim::Floor, _) => "to_int",
            (Prim::Neg, _) => "-",
            (Prim::Eq, _) => "=",
            _ => prim.name(),
        }
    }

    /// Z3 4.16.0 gives wrong answers about SMT-LIB's conversions to and from floats.
    fn opaque(&mut self, name: &'static str, from: Sort, to: Sort) -> &'static str {
        self.declare(name, &[from], to);
        name
    }

    /// SMT-LIB's division is Euclidean, which is truncation where the dividend is not negative.
    fn truncating(&mut self, name: &'static str, op: &str) -> &'static str {
        let body = format!("(ite (>= a 0) ({op} a b) (- ({op} (- a) b)))");
        self.once(format!("(define-fun {name} ((a Int) (b Int)) Int\n  {body})"));
        name
    }
}

fn apply(head: &str, args: &[String]) -> String {
    if args.is_empty() { head.to_owned() } else { format!("({head} {})", args.join(" ")) }
}

fn closure_call(closure: &str, args: &[String]) -> String {
    let (last, captures) = args.split_last().expect("a closure has a parameter");
    format!("(select {} {last})", apply(closure, captures))
}

fn signed(digits: &str, suffix: &str) -> String {
    digits
        .strip_prefix('-')
        .map_or_else(|| format!("{digits}{suffix}"), |size| format!("(- {size}{suffix})"))
}

fn listed(binders: &[Binder]) -> String {
    let binders: Vec<_> = binders.iter().map(|(name, sort)| format!("({name} {sort})")).collect();
    format!("({})", binders.join(" "))
}

fn forall(binders: &[Binder], body: String) -> String {
    if binders.is_empty() { body } else { format!("(forall {}\n  {body})", listed(binders)) }
}
