//! Evaluates the logic's expressions over hash-consed values, remembering every call.
//!
//! Conjectures share most of their calls, so a test usually costs a few table lookups.

use std::rc::Rc;

use num_traits::ToPrimitive;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Shape, Sort};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Action, Program};
use super::sample::{Layout, Rng, Sampler};
use crate::terms::is_literal;

pub(super) type Vals = SmallVec<[Val; 4]>;

/// A value of one machine. Equal data are equal words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Val(i64);

#[allow(missing_docs)]
impl Val {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(2);
    /// The result of an error, or of running out of fuel.
    pub const UNDEFINED: Self = Self(4);
    const UNSET: Self = Self(6);
    const RESERVED: usize = 4;

    /// A small integer, which is odd as a word.
    pub fn int(n: i64) -> Option<Self> {
        n.checked_mul(2).map(|doubled| Self(doubled | 1))
    }

    pub fn as_int(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 >> 1)
    }

    fn bool(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Data(usize, Vals),
    /// A number that is not a small integer.
    Literal(Expr),
    Closure(Fun, Vals),
    /// A function whose results are drawn from this seed and the argument.
    Random(u64, Sort),
    Constant(Val),
    Reserved,
}

/// The evaluator and its tables.
pub struct Machine {
    cells: Vec<Cell>,
    interned: FxHashMap<Cell, Val>,
    functions: Vec<(Fun, Option<Rc<Program>>)>,
    function_ids: FxHashMap<Fun, u32>,
    calls: FxHashMap<(u32, Vals), Val>,
    /// What each random function has been asked, and what it answered.
    drawn: FxHashMap<Val, Vec<(Val, Val)>>,
    layouts: FxHashMap<Sort, Rc<Layout>>,
    stack: Vec<Val>,
    fuel: u32,
    /// The calls that one run may make, remembered ones aside.
    pub fuel_per_run: u32,
    /// A deterministic measure of all the work so far, in steps of some tens of nanoseconds.
    pub work: u64,
}

impl Default for Machine {
    fn default() -> Self {
        let (interned, function_ids, calls, drawn, layouts) = Default::default();
        let (cells, functions, stack) =
            (vec![Cell::Reserved; Val::RESERVED], Vec::new(), Vec::new());
        Self {
            cells,
            interned,
            functions,
            function_ids,
            calls,
            drawn,
            layouts,
            stack,
            fuel: 0,
            fuel_per_run: 400,
            work: 0,
        }
    }
}

impl Machine {
    /// The value of `program` on `inputs`.
    pub fn run(&mut self, program: &Program, inputs: &[Val]) -> Val {
        self.fuel = self.fuel_per_run;
        self.frame(program, inputs)
    }

    /// The value of a strict operator on `args`.
    pub fn operate(&mut self, op: &Op, args: &[Val]) -> Val {
        self.fuel = self.fuel_per_run;
        self.work += 1;
        self.strict(op, args)
    }

    /// How many values and calls it holds.
    pub fn footprint(&self) -> usize {
        self.cells.len() + self.calls.len()
    }

    /// Forgets all calls, so that the next run alone decides what random functions were asked.
    pub fn forget_calls(&mut self) {
        self.calls.clear();
        self.drawn.clear();
    }

    fn frame(&mut self, program: &Program, inputs: &[Val]) -> Val {
        let base = self.stack.len();
        self.stack.resize(base + program.slots, Val::UNSET);
        let value = self.step(program, program.steps.len() - 1, inputs, base);
        self.stack.truncate(base);
        value
    }

    fn step(&mut self, program: &Program, at: usize, inputs: &[Val], base: usize) -> Val {
        let step = &program.steps[at];
        match step.action {
            Action::Constant(value) => return value,
            Action::Input(index) => return inputs[index],
            _ => {}
        }
        if let Some(slot) = step.slot
            && self.stack[base + slot] != Val::UNSET
        {
            return self.stack[base + slot];
        }
        self.work += 1;
        let arg = |machine: &mut Self, index: usize| {
            machine.step(program, step.args[index], inputs, base)
        };
        let value = match &step.action {
            Action::Other(op @ (Op::Ite | Op::Prim(Prim::And | Prim::Or))) => {
                match (op, arg(self, 0)) {
                    (_, Val::UNDEFINED) => Val::UNDEFINED,
                    (Op::Ite, test) => arg(self, if test == Val::TRUE { 1 } else { 2 }),
                    (Op::Prim(Prim::And), Val::TRUE) | (Op::Prim(Prim::Or), Val::FALSE) => {
                        arg(self, 1)
                    }
                    (_, decided) => decided,
                }
            }
            action => {
                let args: Vals = (0..step.args.len()).map(|index| arg(self, index)).collect();
                match action {
                    Action::Call(id) if !args.contains(&Val::UNDEFINED) => self.call(*id, args),
                    Action::Other(op) => self.strict(op, &args),
                    _ => Val::UNDEFINED,
                }
            }
        };
        if let Some(slot) = step.slot {
            self.stack[base + slot] = value;
        }
        value
    }

    fn strict(&mut self, op: &Op, args: &[Val]) -> Val {
        match op {
            // A capture may have been lifted from under the test that makes it defined.
            Op::Lambda(closure) => self.intern(Cell::Closure(*closure, args.into())),
            _ if args.contains(&Val::UNDEFINED) => Val::UNDEFINED,
            Op::Ctor(_, ctor) => self.intern(Cell::Data(*ctor, args.into())),
            Op::Is(wanted) => {
                Val::bool(matches!(self.cell(args[0]), Cell::Data(ctor, _) if ctor == wanted))
            }
            Op::Sel(wanted, field) => match self.cell(args[0]) {
                Cell::Data(ctor, fields) if ctor == wanted => fields[*field],
                _ => Val::UNDEFINED,
            },
            Op::Call(fun) => {
                let id = self.function_id(*fun);
                self.call(id, args.into())
            }
            Op::Apply => self.apply(args[0], args[1]),
            Op::Always => Val::TRUE,
            Op::Prim(Prim::Eq) => Val::bool(args[0] == args[1]),
            Op::Prim(Prim::Not) => Val::bool(args[0] == Val::FALSE),
            _ => small_arithmetic(op, args).unwrap_or_else(|| self.large_arithmetic(op, args)),
        }
    }

    /// The kernel's constant folding does everything that does not fit a word.
    fn large_arithmetic(&mut self, op: &Op, args: &[Val]) -> Val {
        self.work += 40;
        let operands = args.iter().map(|&arg| self.scalar(arg)).collect::<Option<Vec<_>>>();
        match operands.and_then(|operands| Expr::checked(op.clone(), operands)) {
            Some(result) if is_literal(&result) && !is_huge(&result) => self.literal(&result),
            _ => Val::UNDEFINED,
        }
    }

    fn call(&mut self, id: u32, args: Vals) -> Val {
        let key = (id, args);
        if let Some(known) = self.calls.get(&key) {
            return *known;
        }
        if self.fuel == 0 {
            return Val::UNDEFINED;
        }
        self.fuel -= 1;
        self.work += 4;
        let (fun, compiled) = self.functions[id as usize].clone();
        let Some(body) = &fun.definition().body else { return Val::UNDEFINED };
        let program = compiled.unwrap_or_else(|| {
            let program = Rc::new(self.compile(body));
            self.functions[id as usize].1 = Some(program.clone());
            program
        });
        let value = self.frame(&program, &key.1);
        if value != Val::UNDEFINED || self.fuel > 0 {
            self.calls.insert(key, value);
        }
        value
    }

    fn apply(&mut self, function: Val, argument: Val) -> Val {
        match self.cell(function).clone() {
            Cell::Closure(closure, mut args) => {
                args.push(argument);
                let id = self.function_id(closure);
                self.call(id, args)
            }
            Cell::Constant(value) => value,
            Cell::Random(seed, result) => {
                let key = (u32::MAX, Vals::from_slice(&[function, argument]));
                if let Some(known) = self.calls.get(&key) {
                    return *known;
                }
                let mut rng = Rng::new(seed ^ Rng::new(argument.0 as u64).draw());
                let value = Sampler::small(&mut rng).value(self, result, 2);
                self.calls.insert(key, value);
                self.drawn.entry(function).or_default().push((argument, value));
                value
            }
            _ => Val::UNDEFINED,
        }
    }

    pub(super) fn function_id(&mut self, fun: Fun) -> u32 {
        *self.function_ids.entry(fun).or_insert_with(|| {
            self.functions.push((fun, None));
            self.functions.len() as u32 - 1
        })
    }

    pub(super) fn layout(&mut self, sort: Sort) -> Rc<Layout> {
        self.layouts.entry(sort).or_insert_with(|| Rc::new(Layout::of(sort))).clone()
    }

    pub(super) fn intern(&mut self, cell: Cell) -> Val {
        *self.interned.entry(cell).or_insert_with_key(|cell| {
            self.cells.push(cell.clone());
            Val((self.cells.len() as i64 - 1) * 2)
        })
    }

    pub(super) fn cell(&self, value: Val) -> &Cell {
        if value.as_int().is_some() { &Cell::Reserved } else { &self.cells[value.0 as usize / 2] }
    }

    pub(super) fn literal(&mut self, literal: &Expr) -> Val {
        let small = match literal.op() {
            Op::Bool(truth) => Some(Val::bool(*truth)),
            Op::Int(n) => n.to_i64().and_then(Val::int),
            _ => None,
        };
        small.unwrap_or_else(|| self.intern(Cell::Literal(literal.clone())))
    }

    fn scalar(&self, value: Val) -> Option<Expr> {
        match (value, self.cell(value)) {
            (Val::TRUE | Val::FALSE, _) => Some(Expr::bool(value == Val::TRUE)),
            (_, Cell::Literal(literal)) => Some(literal.clone()),
            _ => value.as_int().map(Expr::int),
        }
    }

    /// The closed expression for a value. A random function keeps the answers that it has given.
    pub fn expression(&mut self, value: Val, sort: Sort) -> Option<Expr> {
        let all = |machine: &mut Self, values: &[Val], sorts: &[Sort]| -> Option<Vec<Expr>> {
            values
                .iter()
                .zip(sorts)
                .map(|(&value, &sort)| machine.expression(value, sort))
                .collect()
        };
        match (self.cell(value).clone(), sort.shape()) {
            (Cell::Data(ctor, fields), _) => {
                Expr::checked(Op::Ctor(sort, ctor), all(self, &fields, sort.ctors().get(ctor)?)?)
            }
            (Cell::Closure(closure, captures), _) => {
                Expr::checked(Op::Lambda(closure), all(self, &captures, closure.params())?)
            }
            (Cell::Constant(result), &Shape::Arrow(from, to)) => {
                Some(self.expression(result, to)?.abstracted(0, from))
            }
            (Cell::Random(..), &Shape::Arrow(from, to)) => {
                let mut table = self.drawn.get(&value).cloned().unwrap_or_default();
                let otherwise = table.pop().map(|(_, result)| result);
                let otherwise = otherwise.unwrap_or_else(|| self.simplest(to));
                let mut body = self.expression(otherwise, to)?;
                for (argument, result) in table.into_iter().rev() {
                    if result != otherwise && !from.holds_function() {
                        let test = Expr::var(0, from).equals(&self.expression(argument, from)?);
                        body = test.ite(&self.expression(result, to)?, &body);
                    }
                }
                Some(body.abstracted(0, from))
            }
            _ => self.scalar(value),
        }
    }
}

fn is_huge(literal: &Expr) -> bool {
    match literal.op() {
        Op::Int(n) => n.bits() > 2_048,
        Op::Rat(q) => q.numer().bits() + q.denom().bits() > 2_048,
        _ => false,
    }
}

fn small_arithmetic(op: &Op, args: &[Val]) -> Option<Val> {
    let (Op::Prim(prim), left, right) = (op, args.first()?.as_int()?, args.last()?.as_int()?)
    else {
        return None;
    };
    Val::int(match prim {
        Prim::Lt => return Some(Val::bool(left < right)),
        Prim::Le => return Some(Val::bool(left <= right)),
        Prim::Div | Prim::Rem if right == 0 => return Some(Val::UNDEFINED),
        Prim::Add => left + right,
        Prim::Sub => left - right,
        Prim::Mul => left.checked_mul(right)?,
        Prim::Div => left / right,
        Prim::Rem => left % right,
        Prim::Neg => -left,
        _ => return None,
    })
}
