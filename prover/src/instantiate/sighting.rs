//! Describes a call of a failing branch, and what the branch says around it, in general terms.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_lemmas::contract::Sighting;
use oath_lemmas::run::Run;
use oath_lemmas::terms::{callee, changes, distinct, is_ctor, var_index};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Model;
use super::terms::Id;

const MOST_SPARES: usize = 5;
/// The most nodes that a term may have around the subject.
const LARGEST_CONTEXT: u32 = 12;

/// How much of a call's arguments a sighting keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Lambdas, and constants that the recursion leaves alone.
    General,
    /// Constructors too.
    Shaped,
    /// The state from which a run starts.
    Start,
}

struct Describer<'a> {
    model: &'a Model,
    actuals: Vec<Expr>,
    /// How many of the variables are the subject's.
    own: usize,
    /// For each class, the term that describes it.
    images: FxHashMap<Id, Expr>,
}

impl Model {
    /// The call `id` with this much detail, if there is that detail to keep. `settled` are the
    /// calls whose definitions already say all about them.
    pub fn sighting(&self, id: Id, detail: Detail, settled: &FxHashSet<Id>) -> Option<Sighting> {
        let (term, fun) = (&self.terms[id], callee(&self.terms[id].expr)?);
        let mut describer = Describer {
            model: self,
            actuals: Vec::new(),
            own: usize::MAX,
            images: FxHashMap::default(),
        };
        let start = Run::of(&term.expr).filter(Run::is_from_constant);
        let is_shaped = |at: usize| {
            self.built(term.args[at]).is_some() && !fun.definition().descent.contains(&at)
        };
        match detail {
            Detail::Start if start.is_none() => return None,
            Detail::Shaped
                if !(0..term.args.len())
                    .any(|at| is_shaped(at) && self.terms[term.args[at]].expr.scope() > 0) =>
            {
                return None;
            }
            _ => {}
        }
        let mut args = Vec::new();
        for (at, &arg) in term.args.iter().enumerate() {
            let expr = &self.terms[arg].expr;
            args.push(match (detail, &start) {
                (Detail::Start, Some(run)) if run.state == at => describer.verbatim(expr),
                (Detail::Start, _) if var_index(expr).is_some() => describer.verbatim(expr),
                (Detail::Shaped, _) if is_shaped(at) => describer.outline(arg, 2),
                _ if expr.scope() == 0
                    && expr.size() < 4
                    && !changes(fun, at)
                    && expr.sort().ctors().len() != 2 =>
                {
                    expr.clone()
                }
                _ => describer.outline(arg, 0),
            });
        }
        let subject = fun.call(args);
        describer.own = describer.actuals.len();
        describer.images.insert(self.class(id), subject.clone());
        let terms = describer.surroundings(&subject, settled);
        (describer.own > 0).then_some(Sighting { subject, actuals: describer.actuals, terms })
    }

    /// The constructor or lambda that the formula spells out for `id`.
    fn built(&self, id: Id) -> Option<Id> {
        let is_lambda = |member: &&Id| matches!(self.terms[**member].expr.op(), Op::Lambda(_));
        let ctor = self.ctor(id).map(|(_, built)| built).filter(|built| self.terms[*built].is_told);
        ctor.or_else(|| self.members(id).iter().find(is_lambda).copied())
    }
}

impl Describer<'_> {
    fn variable(&mut self, actual: &Expr) -> Expr {
        let variable = Expr::var(self.actuals.len(), actual.sort());
        self.actuals.push(actual.clone());
        if let Some(id) = self.model.terms.find(actual) {
            self.images.entry(self.model.class(id)).or_insert_with(|| variable.clone());
        }
        variable
    }

    fn verbatim(&mut self, expr: &Expr) -> Expr {
        expr.replace(&mut |term| {
            var_index(term)?;
            let known = self.actuals.iter().position(|known| known == term);
            Some(known.map_or_else(|| self.variable(term), |at| Expr::var(at, term.sort())))
        })
    }

    /// A variable for `id`, or its lambda, or its constructors to this depth.
    fn outline(&mut self, id: Id, depth: usize) -> Expr {
        let terms = &self.model.terms;
        match self.model.built(id).map(|built| &terms[built]) {
            Some(built) if depth > 0 || !is_ctor(&built.expr) => {
                let part = |arg: &Id| match self.images.get(&self.model.class(*arg)) {
                    Some(image) => image.clone(),
                    None if terms[*arg].expr.scope() == 0 => terms[*arg].expr.clone(),
                    None => self.outline(*arg, depth.saturating_sub(1)),
                };
                let image = built.expr.with_args(built.args.iter().map(part).collect());
                self.images.entry(self.model.class(id)).or_insert_with(|| image.clone());
                image
            }
            _ => self.variable(&terms[id].expr),
        }
    }

    fn is_anchored(&self, image: &Expr) -> bool {
        image.subterms().into_iter().filter_map(var_index).any(|index| index < self.own)
    }

    /// The relevant terms that can be built from the subject, its variables and a few spare ones.
    fn surroundings(&mut self, subject: &Expr, settled: &FxHashSet<Id>) -> Vec<Expr> {
        let (model, mut found, mut done) = (self.model, Vec::new(), FxHashSet::default());
        let mut order: Vec<Id> =
            model.relevant.iter().copied().filter(|id| model.twin(*id) == *id).collect();
        order.retain(|id| is_observation(&model.terms[*id].expr, settled.contains(id)));
        order.sort_by_key(|id| (model.terms[*id].level, *id));
        for _ in 0..3 {
            model.count(order.len() * 2);
            for &id in &order {
                if !done.contains(&id)
                    && let Some(image) = self.image(id, subject)
                {
                    done.insert(id);
                    self.images.entry(model.class(id)).or_insert_with(|| image.clone());
                    found.push(image);
                }
            }
        }
        found.retain(|term| !matches!(term.op(), Op::Lambda(_)) && term.scope() > 0);
        distinct(found)
    }

    fn image(&mut self, id: Id, subject: &Expr) -> Option<Expr> {
        let (model, term) = (self.model, &self.model.terms[id]);
        if is_ctor(&term.expr) && (!term.is_told || self.images.contains_key(&model.class(id))) {
            return None;
        }
        let known = |arg: &Id| {
            let constant = || {
                [*arg]
                    .into_iter()
                    .chain(model.built(*arg))
                    .map(|id| &model.terms[id].expr)
                    .find(|expr| expr.scope() == 0)
            };
            let written = Some(&model.terms[*arg].expr)
                .filter(|expr| expr.scope() == 0 && expr.args().is_empty());
            written.or_else(|| self.images.get(&model.class(*arg))).or_else(constant).cloned()
        };
        let images: Vec<Option<Expr>> = term.args.iter().map(known).collect();
        let missing = images.iter().filter(|image| image.is_none()).count();
        let takes_spares = matches!(term.expr.op(), Op::Call(_) | Op::Apply)
            && images.iter().flatten().any(|image| {
                self.is_anchored(image) && image.sort() != Sort::int() || image == subject
            })
            && self.actuals.len() + missing <= self.own + MOST_SPARES;
        let size = |image: &Expr| {
            if oath_lemmas::terms::contains(image, subject) {
                image.size() - subject.size() + 1
            } else {
                image.size()
            }
        };
        let total: u32 = images.iter().map(|image| image.as_ref().map_or(1, size)).sum();
        if (missing > 0 && !takes_spares) || total > LARGEST_CONTEXT {
            return None;
        }
        let args = images
            .into_iter()
            .zip(&term.args)
            .map(|(image, arg)| image.unwrap_or_else(|| self.outline(*arg, 0)));
        Some(term.expr.with_args(args.collect()))
    }
}

/// Whether a contract might speak of `term`, as it would not of another step of the program.
fn is_observation(term: &Expr, is_settled: bool) -> bool {
    let is_view = |fun: Fun| fun.result().ctors().is_empty() || fun.params().len() == 1;
    match term.op() {
        Op::Call(fun) if fun.definition().recursive => !is_settled,
        Op::Call(fun) => {
            is_view(*fun) && !matches!(fun.kind(), oath_kernel::logic::FunKind::Closure)
        }
        Op::Prim(Prim::And | Prim::Or | Prim::Not) | Op::Ite | Op::Always => false,
        Op::Prim(Prim::Eq) => term.args()[0].sort() != Sort::bool(),
        _ => !term.args().is_empty(),
    }
}
