//! An expression flattened for the machine.

use oath_kernel::logic::{Expr, Op};
use rustc_hash::FxHashMap;

use super::machine::{Machine, Val};
use crate::terms::is_literal;

/// An expression that is ready to run, on the machine that compiled it.
pub struct Program {
    pub(super) steps: Vec<Step>,
    /// How many shared steps keep their value for the length of a run.
    pub(super) slots: usize,
}

pub(super) struct Step {
    pub action: Action,
    pub args: Box<[usize]>,
    pub slot: Option<usize>,
    /// A bit for each arm of a conditional that has run.
    pub taken: std::cell::Cell<u8>,
}

pub(super) enum Action {
    Constant(Val),
    Input(usize),
    Call(u32),
    Other(Op),
}

impl Machine {
    /// The value of a closed term.
    pub fn value_of(&mut self, closed: &Expr) -> Val {
        let program = self.compile(closed);
        self.run(&program, &[])
    }

    /// Prepares `expr`, whose variable `i` will be input `i`.
    pub fn compile(&mut self, expr: &Expr) -> Program {
        let subterms = expr.subterms();
        let position: FxHashMap<&Expr, usize> = subterms.iter().copied().zip(0..).collect();
        let mut uses = vec![0; subterms.len()];
        subterms.iter().flat_map(|term| term.args()).for_each(|arg| uses[position[arg]] += 1);
        let mut program = Program { steps: Vec::new(), slots: 0 };
        for (term, uses) in subterms.into_iter().zip(uses) {
            let action = match term.op() {
                Op::Var(index, _) => Action::Input(*index as usize),
                Op::Call(fun) => Action::Call(self.function_id(*fun)),
                _ if is_literal(term) => Action::Constant(self.literal(term)),
                op => Action::Other(op.clone()),
            };
            let slot = (uses > 1 && term.size() > 3).then_some(program.slots);
            program.slots += usize::from(slot.is_some());
            let args = term.args().iter().map(|arg| position[arg]).collect();
            program.steps.push(Step { action, args, slot, taken: 0.into() });
        }
        program
    }
}
