//! The terms that a topic suggests: its variables, and what observers make of them.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Shape, Sort};

use super::Wording;
use super::probes::Filler;
use super::sheet::Sheet;
use crate::invent::Invention;
use crate::run::Run;
use crate::stuck::Rewriter;
use crate::terms::{
    BOUND, callee, changes, contains, distinct, functions, is_ctor, is_recursive, items,
    list_shape, negation, parts, replaced, simplest, singleton, var_index, variables,
};

impl Sheet<'_> {
    /// The topic's variables, the scalars among the subject's results, and the fields of both.
    pub(super) fn fillers(&self, terms: &[Expr]) -> Vec<Filler> {
        let subject = &self.table.subject;
        let own = distinct([subject].into_iter().chain(terms).flat_map(variables));
        let fields = own.iter().flat_map(|variable| parts(variable).into_iter().skip(1));
        let mut all: Vec<Filler> = own.iter().map(|variable| (variable.clone(), 0)).collect();
        all.extend(fields.map(|field| (field, 1)));
        // A state may keep a count in just one of its phases.
        let phases =
            all.iter().filter(|(it, _)| it.sort().ctors().len() > 1 && !is_recursive(it.sort()));
        let counts = phases
            .flat_map(|(it, _)| (0..it.sort().ctors().len()).flat_map(|ctor| it.fields(ctor)));
        let is_counted = Run::of(subject).is_some();
        let counts = counts.filter(|count| is_counted && count.sort() == Sort::int());
        all.extend(counts.map(|count| (count, 2)).collect::<Vec<_>>());
        let is_output = |part: &Expr| match contains(&self.target, part) {
            true => *part == self.target && !is_recursive(part.sort()) && *part != *subject,
            false => part.sort().ctors().is_empty(),
        };
        all.extend(parts(subject).into_iter().filter(is_output).map(|part| (part, 2)));
        // A loop that stops early says so by leaving some of its work.
        let rest = parts(subject).into_iter().filter(|part| !contains(&self.target, part));
        all.extend(rest.filter_map(|part| Some((part.is(list_shape(part.sort())?.0), 4))));
        let is_value = ![Sort::bool()].contains(&self.target.sort())
            && !is_recursive(self.target.sort())
            && self.output().is_some_and(|output| output == self.target);
        all.extend(is_value.then(|| (self.target.clone(), 0)));
        distinct(all)
    }

    /// The part of the subject's result that the target looks at.
    fn output(&self) -> Option<Expr> {
        let is_part = |mut term: &Expr| {
            while let (Op::Sel(..), [inner]) = (term.op(), term.args()) {
                term = inner;
            }
            *term == self.table.subject
        };
        self.target
            .subterms()
            .into_iter()
            .filter(|term| is_part(term))
            .max_by_key(|term| term.size())
            .cloned()
    }

    /// What the target asks of the result, asked of the arguments and of the call on least ones.
    pub(super) fn likenesses(&mut self, fillers: &[Filler]) -> Vec<Filler> {
        let (subject, mut found) = (self.table.subject.clone(), Vec::new());
        if let Some(output) = self.output().filter(|output| *output != self.target) {
            let others = parts(&subject).into_iter().map(|part| (part, 4));
            for (other, weight) in fillers.iter().cloned().chain(others) {
                let is_like = other.sort() == output.sort() && !other.sort().ctors().is_empty();
                found.extend(is_like.then(|| (replaced(&self.target, &output, &other), weight)));
            }
        }
        found.extend(self.sums(fillers));
        found.extend(self.of_one_item(fillers));
        let fun = callee(&subject).expect("a call");
        for (at, arg) in subject.args().iter().enumerate() {
            let is_descent = fun.definition().descent.contains(&at);
            let inner = arg
                .args()
                .iter()
                .filter(|part| is_descent && is_ctor(arg) && part.sort() == arg.sort());
            found.extend(inner.map(|part| (replaced(&self.target, arg, part), 1)));
            let is_accumulator = changes(fun, at) && arg.sort() == fun.result();
            if var_index(arg).is_some() && (is_descent || is_accumulator) {
                let least = replaced(&self.target, arg, &simplest(arg.sort()));
                let mut rewriter = Rewriter::new(&[], &[]);
                let plain = if is_descent { rewriter.simplify(&least) } else { least };
                self.explorer.charge(rewriter.steps);
                let recurs = functions(&plain).iter().any(|fun| fun.definition().recursive);
                let is_plain = !recurs || (is_accumulator && plain.sort() != Sort::bool());
                found.extend((is_plain && plain.size() < 60).then_some((plain, 4)));
            }
        }
        found
    }

    /// The sum of an argument's items, or of what the target makes of each.
    fn sums(&mut self, fillers: &[Filler]) -> Vec<Filler> {
        let is_wanted = self.wording == Wording::Invented && self.target.sort() == Sort::int();
        let mut found = Vec::new();
        for (container, weight) in
            fillers.iter().filter(|it| is_wanted && items(it.0.sort()) == [Sort::int()])
        {
            let sum = self.inventions.function(Invention::Sum(Sort::int()), container.sort());
            let itself = Expr::var(BOUND, Sort::int()).abstracted(BOUND, Sort::int());
            found.extend(sum.map(|sum| (sum.call(vec![itself, container.clone()]), weight + 3)));
        }
        let Some(output) = self.output().filter(|it| is_wanted && *it != self.target) else {
            return found;
        };
        let mut rewriter = Rewriter::new(&[], &[]);
        for (container, weight) in fillers.iter().filter(|it| it.0.sort() != output.sort()) {
            for item in items(container.sort()) {
                let each = Expr::var(BOUND, item);
                let whole = if item == output.sort() {
                    Some(each)
                } else {
                    singleton(output.sort(), &each)
                };
                let sum = self.inventions.function(Invention::Sum(item), container.sort());
                let Some((whole, sum)) = whole.zip(sum) else { continue };
                let measure = rewriter.simplify(&replaced(&self.target, &output, &whole));
                found.push((
                    sum.call(vec![measure.abstracted(BOUND, item), container.clone()]),
                    weight + 2,
                ));
            }
        }
        self.explorer.charge(rewriter.steps);
        found
    }

    /// What a measure of the result makes of one item that the call may add or take away: one that
    /// it is given, that it gives back, or that the program looks up.
    pub(super) fn shares(&mut self, known: &[Filler]) -> Vec<Filler> {
        let is_measure = self.target.sort() == Sort::int() && self.companion.is_none();
        let Some(output) = self.output().filter(|it| is_measure && is_recursive(it.sort())) else {
            return Vec::new();
        };
        let beside = output.subterms().into_iter().filter(|it| contains(it, &self.table.subject));
        let beside = beside.flat_map(parts).map(|it| (it, 2));
        let mut rewriter = Rewriter::new(&[], &[]);
        let mut share = |(item, weight): &Filler| {
            let single =
                singleton(output.sort(), item).filter(|_| !item.sort().ctors().is_empty())?;
            let share = rewriter.simplify(&replaced(&self.target, &output, &single));
            (share.size() < 60 && share.scope() > 0).then_some((share, weight + 1))
        };
        let items = distinct(known.iter().cloned().chain(beside));
        let given: Vec<Filler> = items.iter().filter_map(&mut share).collect();
        // Where a lookup finds an item, a given one may take its place.
        let is_lookup = |(it, _): &&Filler| {
            callee(it).is_some() && it.sort().ctors().len() == 2 && !is_recursive(it.sort())
        };
        let mut exchanges = Vec::new();
        for (lookup, weight) in items.iter().filter(is_lookup) {
            for (ctor, item) in
                (0..2).flat_map(|ctor| lookup.fields(ctor).into_iter().map(move |it| (ctor, it)))
            {
                let Some(lost) = share(&(item, weight / 2)) else { continue };
                let if_found =
                    |(share, weight): &Filler| (lookup.is(ctor).ite(share, &Expr::int(0)), *weight);
                exchanges.extend(given.iter().chain([&lost]).map(if_found));
            }
        }
        self.explorer.charge(rewriter.steps);
        [given, exchanges].concat()
    }

    /// What each of two observers of a list makes of a list of just one of the fillers.
    fn of_one_item(&mut self, fillers: &[Filler]) -> Vec<Filler> {
        let Some(companion) = self.companion.as_ref().map(|it| negation(it).unwrap_or(it).clone())
        else {
            return Vec::new();
        };
        let (mut found, mut rewriter) = (Vec::new(), Rewriter::new(&[], &[]));
        for list in variables(&companion).iter().filter(|list| contains(&self.target, list)) {
            for (item, weight) in fillers {
                let Some(single) = singleton(list.sort(), item) else { continue };
                let observers =
                    [&self.target, &companion].into_iter().filter(|it| !contains(it, item));
                let looks = observers.map(|it| rewriter.simplify(&replaced(it, list, &single)));
                found.extend(looks.filter(|look| look.size() < 60).map(|look| (look, weight + 2)));
            }
        }
        self.explorer.charge(rewriter.steps);
        found
    }

    /// What the program's observers, and the topic's own lambdas, make of the fillers.
    pub(super) fn observations(&mut self, fillers: &[Filler]) -> Vec<Filler> {
        let subject = callee(&self.table.subject).expect("a call");
        let mut found = self.explorer.probes().own(fillers, subject);
        // A model of an argument, such as a queue's contents, may be observed in its turn.
        let is_model = |(view, _): &&Filler| is_recursive(view.sort()) && view.args().len() == 1;
        let models: Vec<Filler> = found.iter().filter(is_model).take(3).cloned().collect();
        let through = self.explorer.probes().own(&[&models[..], fillers].concat(), subject);
        let is_through =
            |(term, _): &Filler| models.iter().any(|(model, _)| term.args().contains(model));
        found.extend(through.into_iter().filter(is_through));
        // A fact about two observers needs no third, but for an invariant.
        let is_invariant = |term: &Expr| term.sort() == Sort::bool() && variables(term).len() == 1;
        let is_test = |term: &Expr| !term.args().iter().any(|arg| is_recursive(arg.sort()));
        found.retain(|(term, _)| self.companion.is_none() || is_invariant(term) || is_test(term));
        let terms = [&self.target].into_iter().chain(&self.companion).flat_map(Expr::subterms);
        let functions = terms.filter(|term| matches!(term.op(), Op::Lambda(_) | Op::Var(..)));
        for function in distinct(functions.cloned()) {
            let Shape::Arrow(from, _) = *function.sort().shape() else { continue };
            for (filler, weight) in fillers.iter().filter(|(filler, _)| filler.sort() == from) {
                let applied = Expr::new(Op::Apply, vec![function.clone(), filler.clone()]);
                found.push((applied, weight + 2));
            }
        }
        // Only a number that is picked from among the items is worth comparing with each.
        let mut steps = subject.definition().body.iter().flat_map(Expr::subterms);
        let is_chosen = !steps.any(|term| matches!(term.op(), Op::Prim(Prim::Add | Prim::Mul)));
        for (filler, weight) in fillers.iter().filter(|(filler, _)| *filler != self.target) {
            if self.wording == Wording::Invented && self.companion.is_none() {
                let is_apt =
                    |test: &Expr| self.is_apt(test) && (is_chosen || !contains(test, &self.target));
                let each =
                    self.explorer.probes().of_each(filler, fillers, self.inventions, &is_apt);
                found.extend(each.into_iter().map(|(fact, own)| (fact, weight + own + 2)));
            }
        }
        let machine = &mut self.explorer.tester.machine;
        found.retain(|(term, _)| term.scope() > 0 && self.table.is_cheap(machine, term));
        found
    }
}
