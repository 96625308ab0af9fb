//! The states that a counterexample's events lead through.

use std::sync::Arc;

use oath_kernel::lang::{DataValue, FUEL, Term, Value, eval};
use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::run::Run;
use oath_lemmas::terms::{list_shape, unfolded, without_safety};

use super::{Case, Trace};

/// Each state is worked out from the start, so a longer run is left as a plain list.
const MOST_EVENTS: usize = 1_200;

impl Case<'_> {
    /// The first run in `claim`, on these inputs. It ends early at an event that raises an error.
    pub(super) fn trace(&self, claim: &Claim, inputs: &[Term]) -> Option<Trace> {
        let plain = unfolded(&without_safety(claim.body()), &|fun| !fun.definition().recursive);
        let is_over_input = |run: &Run| run.call.args()[run.events].scope() > 0;
        let run = plain.subterms().into_iter().filter_map(Run::of).find(is_over_input)?;
        let (env, presenter) = (self.review.prover.world.env, &self.catalogue.presenter);
        let value = |term: &Term, values: &[Value]| eval(env, term, None, values, FUEL).ok();
        let mut values: Vec<Value> =
            inputs.iter().map(|input| value(input, &[])).collect::<Option<_>>()?;

        let (mut args, mut scope) = (run.call.args().to_vec(), Expr::vars(0, claim.variables()));
        let mut rest = value(&presenter.term(&args[run.events], &scope)?, &values)?;
        let (_, _, tail) = list_shape(args[run.events].sort())?;
        let mut cells = Vec::new();
        while let Value::Data(cell) = rest.clone()
            && let Some(next) = cell.fields.get(tail)
        {
            rest = next.clone();
            cells.push(cell);
        }
        if cells.is_empty() || cells.len() > MOST_EVENTS {
            return None;
        }

        args[run.events] = Expr::var(scope.len(), args[run.events].sort());
        scope.push(args[run.events].clone());
        let call = presenter.term(&run.call.with_args(args), &scope)?;
        values.push(rest.clone());
        let mut state_after = |cells: &[Arc<DataValue>]| {
            *values.last_mut()? = cells.iter().rfold(rest.clone(), |later, cell| {
                let mut fields = cell.fields.clone();
                fields[tail] = later;
                Value::Data(Arc::new(DataValue { fields, ..**cell }))
            });
            value(&call, &values)
        };
        let (start, mut steps) = (state_after(&[])?, Vec::new());
        for (at, cell) in cells.iter().enumerate() {
            let (mut event, state) = (cell.fields.to_vec(), state_after(&cells[..=at]));
            event.remove(tail);
            let has_raised = state.is_none();
            steps.push((event, state));
            if has_raised {
                break;
            }
        }
        Some(Trace { start, steps })
    }
}
