//! Restates terms of a model on variables, keeping only what they share.

use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_lemmas::terms::{callee, changes, list_shape, var_index};

use super::model::Model;
use super::terms::Id;

/// Builds a topic from the call outwards.
pub(super) struct Outliner<'a> {
    model: &'a Model,
    pub actuals: Vec<Expr>,
    /// The variables for data and functions, by class. Equal numbers may be a coincidence.
    shared: Vec<(Id, Expr)>,
    /// Whether constructors, and calls on the shared variables, are kept.
    is_detailed: bool,
    shares_numbers: bool,
}

impl<'a> Outliner<'a> {
    pub fn new(model: &'a Model, is_detailed: bool) -> Self {
        Self {
            model,
            actuals: Vec::new(),
            shared: Vec::new(),
            is_detailed,
            shares_numbers: is_detailed,
        }
    }

    pub fn sharing_numbers(self) -> Self {
        Self { shares_numbers: true, ..self }
    }

    /// The last term of `chain` on variables, and the first around that.
    pub fn along(&mut self, chain: &[Id]) -> (Expr, Expr) {
        let call = chain[chain.len() - 1];
        let subject = self.around(call, None);
        let wrap = |(inner, term): (Id, Expr), &id: &Id| (id, self.around(id, Some((inner, term))));
        let (_, target) = chain.iter().rev().skip(1).fold((call, subject.clone()), wrap);
        (subject, target)
    }

    /// The term `id` on variables, but for the argument that equals `inner`, which is as given.
    pub fn around(&mut self, id: Id, mut inner: Option<(Id, Expr)>) -> Expr {
        let (model, term) = (self.model, &self.model.terms[id]);
        let is_subject = inner.is_none() && self.actuals.is_empty();
        let descent = callee(&term.expr).map_or(&[][..], |fun| &fun.definition().descent);
        // Where an observer starts from is for its own summary to say.
        let start = callee(&term.expr).and_then(accumulator).filter(|_| inner.is_some());
        let arg = |(at, arg): (usize, &Id)| match inner
            .take_if(|(own, _)| model.class(*own) == model.class(*arg))
        {
            Some((_, given)) => given,
            None if start == Some(at) && model.terms[*arg].expr.scope() == 0 => {
                model.terms[*arg].expr.clone()
            }
            // A constructor where the call recurs is for unfolding to deal with.
            None if is_subject && descent.contains(&at) && self.is_detailed => {
                self.is_detailed = false;
                let image = self.argument(*arg, true);
                self.is_detailed = true;
                image
            }
            None => self.argument(*arg, is_subject),
        };
        term.expr.with_args(term.args.iter().enumerate().map(arg).collect())
    }

    fn argument(&mut self, id: Id, is_of_subject: bool) -> Expr {
        let model = self.model;
        let shared = self.shared.iter().find(|(class, _)| *class == model.class(id));
        if let Some((_, image)) = shared.filter(|_| !is_of_subject || self.is_detailed) {
            return image.clone();
        }
        let member =
            |test: &dyn Fn(Id) -> bool| model.members(id).iter().copied().find(|id| test(*id));
        let is_lambda = |id: Id| matches!(model.terms[id].expr.op(), Op::Lambda(_));
        let is_detail = |id: Id| match model.terms[id].expr.op() {
            Op::Ctor(..) => is_of_subject && model.terms[id].is_told,
            Op::Call(fun) => {
                let is_shared = |arg: &Id| self.shared.iter().any(|it| it.0 == model.class(*arg));
                !is_of_subject
                    && fun.definition().recursive
                    && model.terms[id].args.iter().any(is_shared)
            }
            _ => false,
        };
        let is_key =
            model.terms[id].expr.scope() == 0 && model.terms[id].expr.sort() == Sort::int();
        let image = match (member(&is_lambda), member(&is_detail).filter(|_| self.is_detailed)) {
            (Some(lambda), _) => self.with_arguments(lambda, is_of_subject),
            (_, Some(detail)) => {
                self.is_detailed = false;
                let image = self.with_arguments(detail, is_of_subject);
                self.is_detailed = true;
                image
            }
            // An observer may find something special under one key, such as a quote mark.
            _ if self.is_detailed && !is_of_subject && is_key => model.terms[id].expr.clone(),
            _ => {
                self.actuals.push(model.terms[id].expr.clone());
                Expr::var(self.actuals.len() - 1, model.terms[id].expr.sort())
            }
        };
        let is_scalar = image.sort().ctors().is_empty() && !image.sort().holds_function();
        let is_variable = var_index(&image).is_some();
        let is_constant = model.terms[id].expr.scope() == 0;
        if is_variable && (!is_scalar || (self.shares_numbers && !is_constant)) {
            self.shared.push((model.class(id), image.clone()));
        }
        image
    }

    fn with_arguments(&mut self, id: Id, is_of_subject: bool) -> Expr {
        let term = &self.model.terms[id];
        term.expr
            .with_args(term.args.iter().map(|arg| self.argument(*arg, is_of_subject)).collect())
    }
}

/// The parameter in which `fun` builds up its result.
pub(super) fn accumulator(fun: Fun) -> Option<usize> {
    let definition = fun.definition();
    let builds = |at: &usize| {
        fun.params()[*at] == fun.result() && changes(fun, *at) && !definition.descent.contains(at)
    };
    let is_growing = fun.result() == Sort::int() || list_shape(fun.result()).is_some();
    (0..fun.params().len()).find(builds).filter(|_| is_growing && !definition.descent.is_empty())
}
