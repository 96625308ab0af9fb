//! Evaluates the logic's expressions over hash-consed values, remembering every call.
//!
//! Conjectures share most of their calls, so a test usually costs a few table lookups.

use std::rc::Rc;

use num_traits::ToPrimitive;
use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Shape, Sort};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Action, Program, Step};
use super::sample::{Layout, Rng, Sampler};
use crate::terms::is_literal;

/// With more calls than this remembered, looking one up costs more than most take to run.
const MOST_REMEMBERED: usize = 100_000;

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

/// Where a running program's inputs and shared values start on the stack.
#[derive(Clone, Copy)]
struct Frame {
    inputs: usize,
    slots: usize,
}

/// The evaluator and its tables.
pub struct Machine {
    cells: Vec<Cell>,
    interned: FxHashMap<Cell, Val>,
    functions: Vec<(Fun, Option<Rc<Program>>)>,
    function_ids: FxHashMap<Fun, u32>,
    /// By fingerprint alone, which keeps the tables in cache. A collision could only spoil a guess.
    calls: FxHashMap<u64, Val>,
    data: FxHashMap<u64, Val>,
    /// What each random function has been asked, and what it answered.
    drawn: FxHashMap<Val, Vec<(Val, Val)>>,
    layouts: FxHashMap<Sort, Rc<Layout>>,
    stack: Vec<Val>,
    fuel: u32,
    /// The calls that one run may make, remembered ones aside.
    pub fuel_per_run: u32,
    /// A deterministic measure of all the work so far, in steps of some tens of nanoseconds.
    pub work: u64,
    /// While this is set, each call that is not remembered is added to it.
    pub trace: Option<Vec<(Fun, Vec<Val>)>>,
    /// How many branches have been taken at least once.
    pub coverage: u64,
}

impl Default for Machine {
    fn default() -> Self {
        let (interned, function_ids, calls, data, drawn, layouts) = Default::default();
        let (cells, functions, stack) =
            (vec![Cell::Reserved; Val::RESERVED], Vec::new(), Vec::new());
        Self {
            cells,
            interned,
            functions,
            function_ids,
            calls,
            data,
            drawn,
            layouts,
            stack,
            fuel: 0,
            fuel_per_run: 800,
            work: 0,
            trace: None,
            coverage: 0,
        }
    }
}

impl Machine {
    /// The value of `program` on `inputs`.
    pub fn run(&mut self, program: &Program, inputs: &[Val]) -> Val {
        self.fuel = self.fuel_per_run;
        if self.calls.len() > MOST_REMEMBERED && self.trace.is_none() && self.drawn.is_empty() {
            self.calls.clear();
        }
        self.stack.clear();
        self.stack.extend_from_slice(inputs);
        self.frame(program, 0)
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

    /// Runs `program` on the inputs that start at `inputs` on the stack, and pops them.
    fn frame(&mut self, program: &Program, inputs: usize) -> Val {
        let slots = self.stack.len();
        self.stack.resize(slots + program.slots, Val::UNSET);
        let value = self.step(program, program.steps.len() - 1, Frame { inputs, slots });
        self.stack.truncate(inputs);
        value
    }

    #[inline(always)]
    fn step(&mut self, program: &Program, at: usize, frame: Frame) -> Val {
        let step = &program.steps[at];
        match (&step.action, step.slot) {
            (Action::Constant(value), _) => *value,
            (Action::Input(index), _) => self.stack[frame.inputs + index],
            (_, None) => self.compute(program, step, frame),
            (_, Some(slot)) => {
                if self.stack[frame.slots + slot] == Val::UNSET {
                    self.stack[frame.slots + slot] = self.compute(program, step, frame);
                }
                self.stack[frame.slots + slot]
            }
        }
    }

    fn compute(&mut self, program: &Program, step: &Step, frame: Frame) -> Val {
        self.work += 1;
        let arg = |machine: &mut Self, index: usize| machine.step(program, step.args[index], frame);
        match (&step.action, step.args.len()) {
            (Action::Other(op @ (Op::Ite | Op::Prim(Prim::And | Prim::Or))), _) => {
                match (op, arg(self, 0)) {
                    (_, Val::UNDEFINED) => Val::UNDEFINED,
                    (Op::Ite, test) => {
                        let arm = if test == Val::TRUE { 1 } else { 2 };
                        self.coverage += u64::from(step.taken.get() & arm == 0);
                        step.taken.set(step.taken.get() | arm);
                        arg(self, arm.into())
                    }
                    (Op::Prim(Prim::And), Val::TRUE) | (Op::Prim(Prim::Or), Val::FALSE) => {
                        arg(self, 1)
                    }
                    (_, decided) => decided,
                }
            }
            (Action::Other(op), 1) => {
                let args = [arg(self, 0)];
                self.strict(op, &args)
            }
            (Action::Other(op), 2) => {
                let args = [arg(self, 0), arg(self, 1)];
                self.strict(op, &args)
            }
            (Action::Other(op), count) => {
                let args: Vals = (0..count).map(|index| arg(self, index)).collect();
                self.strict(op, &args)
            }
            (Action::Call(id), count) => {
                let start = self.stack.len();
                for index in 0..count {
                    let value = arg(self, index);
                    self.stack.push(value);
                }
                self.call(*id, start)
            }
            (Action::Constant(_) | Action::Input(_), _) => Val::UNDEFINED,
        }
    }

    fn strict(&mut self, op: &Op, args: &[Val]) -> Val {
        match op {
            // A capture may have been lifted from under the test that makes it defined.
            Op::Lambda(closure) => self.intern(Cell::Closure(*closure, args.into())),
            _ if args.contains(&Val::UNDEFINED) => Val::UNDEFINED,
            Op::Ctor(_, ctor) => self.construct(*ctor, args),
            Op::Is(wanted) => {
                Val::bool(matches!(self.cell(args[0]), Cell::Data(ctor, _) if ctor == wanted))
            }
            Op::Sel(wanted, field) => match self.cell(args[0]) {
                Cell::Data(ctor, fields) if ctor == wanted => fields[*field],
                _ => Val::UNDEFINED,
            },
            Op::Call(fun) => self.call_on(*fun, args),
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

    fn call_on(&mut self, fun: Fun, args: &[Val]) -> Val {
        let (id, start) = (self.function_id(fun), self.stack.len());
        self.stack.extend_from_slice(args);
        self.call(id, start)
    }

    /// Calls a function on the arguments that start at `start` on the stack, and pops them.
    fn call(&mut self, id: u32, start: usize) -> Val {
        let key = fingerprint(id.into(), &self.stack[start..]);
        let is_doomed = || self.fuel == 0 || self.stack[start..].contains(&Val::UNDEFINED);
        if let Some(value) =
            self.calls.get(&key).copied().or_else(|| is_doomed().then_some(Val::UNDEFINED))
        {
            self.stack.truncate(start);
            return value;
        }
        let had_plenty = self.fuel > self.fuel_per_run / 4 * 3;
        self.fuel -= 1;
        self.work += 4;
        let (fun, compiled) = self.functions[id as usize].clone();
        if let Some(trace) = &mut self.trace {
            trace.push((fun, self.stack[start..].to_vec()));
        }
        let Some(program) = compiled.or_else(|| {
            let program = Rc::new(self.compile(fun.definition().body.as_ref()?));
            self.functions[id as usize].1 = Some(program.clone());
            Some(program)
        }) else {
            self.stack.truncate(start);
            return Val::UNDEFINED;
        };
        let value = self.frame(&program, start);
        // A call that used up nearly a whole run would only do so again.
        if value != Val::UNDEFINED || self.fuel > 0 || had_plenty {
            self.calls.insert(key, value);
        }
        value
    }

    fn apply(&mut self, function: Val, argument: Val) -> Val {
        match self.cell(function).clone() {
            Cell::Closure(closure, mut args) => {
                args.push(argument);
                self.call_on(closure, &args)
            }
            Cell::Constant(value) => value,
            Cell::Random(seed, result) => {
                let key = fingerprint(u64::MAX, &[function, argument]);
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

    pub(super) fn construct(&mut self, ctor: usize, fields: &[Val]) -> Val {
        *self.data.entry(fingerprint(ctor as u64, fields)).or_insert_with(|| {
            self.work += 2;
            self.cells.push(Cell::Data(ctor, fields.into()));
            Val((self.cells.len() as i64 - 1) * 2)
        })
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

    /// The constructor and fields of a value, if it has them.
    pub fn data(&self, value: Val) -> Option<(usize, &[Val])> {
        if let Cell::Data(ctor, fields) = self.cell(value) { Some((*ctor, fields)) } else { None }
    }

    /// The closure and captures of a value, if it is a lambda.
    pub fn closure(&self, value: Val) -> Option<(Fun, &[Val])> {
        if let Cell::Closure(fun, captures) = self.cell(value) {
            Some((*fun, captures))
        } else {
            None
        }
    }

    /// Adds the values of sort `wanted` inside `value` to `found`, looking at `*room` parts at most.
    pub fn gather(
        &self,
        value: Val,
        sort: Sort,
        wanted: Sort,
        room: &mut usize,
        found: &mut Vec<Val>,
    ) {
        let Some(left) = room.checked_sub(1).filter(|_| value != Val::UNDEFINED) else { return };
        *room = left;
        found.extend((sort == wanted).then_some(value));
        if let Some((ctor, fields)) = self.data(value) {
            for (field, sort) in fields.iter().zip(&sort.ctors()[ctor]) {
                self.gather(*field, *sort, wanted, room, found);
            }
        }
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

fn fingerprint(head: u64, args: &[Val]) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    args.iter().fold(mix(head), |state, arg| mix(state ^ arg.0 as u64))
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
