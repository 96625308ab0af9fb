//! A reader of a list, and the most general setting in which it meets one call of a writer.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};

use crate::terms::{
    callee, changes, counts_down, functions, is_ctor, is_join, is_recursive, is_stored, list_shape,
    parts, replaced, simplest,
};

const MOST_LEAVES: usize = 10;
const MOST_PHASES: usize = 8;

/// A call that takes some state through a list.
#[derive(Clone)]
pub struct Reader {
    pub call: Expr,
    pub fun: Fun,
    pub list: usize,
}

/// The reader on a general state and one call of a writer, over variables of their own.
#[derive(Clone)]
pub struct Setting {
    pub sorts: Vec<Sort>,
    pub args: Vec<Expr>,
    pub written: Expr,
    /// What is known of a list that no writer wrote.
    pub guard: Expr,
    /// The variables that stand for constants of the goal, each with its constant.
    pub constants: Vec<(Expr, Expr)>,
    /// The writer's parameter for what is to follow, if it has one.
    pub rest: Option<Expr>,
}

impl Reader {
    pub fn of(call: &Expr) -> Option<Self> {
        let fun = callee(call).filter(|fun| is_stored(*fun) && !is_join(*fun))?;
        let &[list] = fun.definition().descent.as_slice() else { return None };
        list_shape(fun.params()[list]).filter(|_| !functions(&call.args()[list]).is_empty())?;
        let reader = Self { call: call.clone(), fun, list };
        let is_linear = fun.definition().calls.iter().all(|call| !call.in_lambda);
        (is_linear && (0..fun.params().len()).any(|at| reader.is_state(at))).then_some(reader)
    }

    /// The first part of its parameters that is one of a few kinds, and the kind that it starts as.
    pub fn phase(&self) -> Option<(Expr, usize)> {
        let params = Expr::vars(0, self.fun.params()).into_iter().enumerate();
        let mut parts = params.filter(|(at, _)| self.is_state(*at)).flat_map(|(_, it)| parts(&it));
        parts.find_map(|part| match *part.substitute(self.call.args()).op() {
            Op::Ctor(sort, ctor) if sort.ctors().len() > 1 && !is_recursive(sort) => {
                Some((part, ctor))
            }
            _ => None,
        })
    }

    /// Itself, and then the same reader as it would start in each other phase.
    pub fn phases(&self) -> Vec<Self> {
        let Some((part, own)) = self.phase() else {
            let others = self.in_first_phase().map(|first| first.phases());
            return [self.clone()].into_iter().chain(others.into_iter().flatten()).collect();
        };
        let (start, sort) = (part.substitute(self.call.args()), part.sort());
        let starting = |ctor: usize| {
            let fields = sort.ctors()[ctor].iter().copied().map(simplest).collect();
            let other = Expr::new(Op::Ctor(sort, ctor), fields);
            Self { call: replaced(&self.call, &start, &other), ..self.clone() }
        };
        let others = (0..sort.ctors().len().min(MOST_PHASES)).filter(|ctor| *ctor != own);
        [self.clone()].into_iter().chain(others.map(starting)).collect()
    }

    /// The same reader in the first of its phases, if it may be in any, as after earlier events.
    fn in_first_phase(&self) -> Option<Self> {
        let state = |(at, arg): (usize, &Expr)| match self.is_state(at) && !is_recursive(arg.sort())
        {
            true => simplest(arg.sort()),
            false => arg.clone(),
        };
        let call = self.call.with_args(self.call.args().iter().enumerate().map(state).collect());
        Some(Self { call, ..self.clone() }).filter(|first| first.phase().is_some())
    }

    /// The state in `result`, if the reader has one state, and gives that back unless it fails.
    pub fn state_in(&self, result: &Expr) -> Option<Expr> {
        let states: Vec<Sort> = (0..self.fun.params().len())
            .filter(|at| self.is_state(*at))
            .map(|at| self.fun.params()[at])
            .collect();
        let success = result
            .sort()
            .ctors()
            .iter()
            .position(|fields| *fields == states && states.len() == 1)?;
        result.fields(success).pop()
    }

    pub fn is_state(&self, at: usize) -> bool {
        at != self.list && changes(self.fun, at)
    }
}

impl Setting {
    /// The reader on the empty list.
    fn new(reader: &Reader) -> Self {
        let (written, guard) = (simplest(reader.fun.params()[reader.list]), Expr::bool(true));
        let (sorts, args, constants) = Default::default();
        let mut setting = Self { sorts, args, written, guard, constants, rest: None };
        for (at, arg) in reader.call.args().iter().enumerate() {
            let general =
                if at == reader.list { setting.written.clone() } else { setting.general(arg) };
            setting.args.push(general);
        }
        setting
    }

    /// The reader on any list that passes `test`, and on any that fails it.
    pub fn tested_by(reader: &Reader, test: Fun) -> [Self; 2] {
        let mut setting = Self::new(reader);
        setting.written = setting.variable(setting.written.sort());
        let passes = test.call(vec![setting.written.clone()]);
        [passes.negated(), passes].map(|guard| Self { guard, ..setting.clone() })
    }

    /// `call` is the goal's own call of `writer`, if it has one.
    pub fn written_by(reader: &Reader, writer: Fun, call: Option<&Expr>) -> Option<Self> {
        let (mut setting, mut args) = (Self::new(reader), Vec::new());
        for (at, sort) in writer.params().iter().copied().enumerate() {
            let given = call.map(|call| &call.args()[at]);
            // A counter that starts where one of the reader's does is likely to go on in step.
            let twin =
                setting.constants.iter().find(|it| Some(&it.1) == given && sort == Sort::int());
            args.push(match twin.filter(|_| changes(writer, at)) {
                Some((variable, _)) => variable.clone(),
                None if sort.holds_function() => setting.general(given?),
                None => setting.variable(sort),
            });
            if sort == writer.result() && !writer.definition().descent.contains(&at) {
                setting.rest = args.last().cloned();
            }
        }
        setting.written = writer.call(args);
        (setting.sorts.len() <= MOST_LEAVES).then_some(setting)
    }

    /// The same where the writer repeats something at least as often as the reader's phase counts,
    /// as with the ticks that end a wait.
    pub fn outlasting(&self, reader: &Reader) -> Option<Self> {
        let (writer, (part, _)) = (callee(&self.written)?, reader.phase()?);
        let times = (0..writer.params().len()).find(|at| counts_down(writer, *at))?;
        let (times, phase) = (&self.written.args()[times], part.substitute(&self.args));
        let count = phase.args().iter().find(|field| field.sort() == Sort::int())?;
        let is_enough = count.binary(Prim::Le, times).and(&Expr::int(1).binary(Prim::Le, count));
        Some(Self { guard: self.guard.and(&is_enough), constants: Vec::new(), ..self.clone() })
    }

    fn variable(&mut self, sort: Sort) -> Expr {
        self.sorts.push(sort);
        Expr::var(self.sorts.len() - 1, sort)
    }

    /// `value` with its outer constructors and its lambdas, over new variables.
    fn general(&mut self, value: &Expr) -> Expr {
        let sort = value.sort();
        let is_kept =
            matches!(value.op(), Op::Lambda(_)) || (is_ctor(value) && !is_recursive(sort));
        if is_kept {
            value.with_args(value.args().iter().map(|arg| self.general(arg)).collect())
        } else if sort.ctors().len() == 1 && !is_recursive(sort) {
            self.general(&Expr::new(Op::Ctor(sort, 0), value.fields(0)))
        } else {
            let variable = self.variable(sort);
            self.constants.extend((value.scope() == 0).then(|| (variable.clone(), value.clone())));
            variable
        }
    }
}
