//! Cuts a claim where one recursion hands its result to another.

use oath_kernel::logic::{Expr, Fun, Op, Sort};

use super::{Explorer, FEW_TESTS};
use crate::invent::Inventions;
use crate::terms::{
    callee, claim_of, contains, distinct, horn, implication, is_recursive, is_stored, parts,
    replaced, variables, without_wrappers,
};

const MOST_STAGES: usize = 3;
const MOST_FACTS: usize = 6;

/// A claim with one of its calls made a variable.
#[derive(Clone)]
pub struct Staged {
    /// The claim about any value of which some facts hold.
    pub general: Expr,
    /// The call.
    pub stage: Expr,
    /// That those facts hold of it.
    pub facts: Vec<Expr>,
}

impl Explorer {
    /// `formula` cut as late as tests allow, with variable `fresh` for what comes before the cut.
    pub fn staged(
        &mut self,
        formula: &Expr,
        fresh: usize,
        inventions: &Inventions,
    ) -> Option<Staged> {
        if !self.stages.contains_key(formula) {
            let found = self.cut(formula, fresh, inventions);
            self.stages.insert(formula.clone(), found);
        }
        self.stages[formula].clone()
    }

    fn cut(&mut self, formula: &Expr, fresh: usize, inventions: &Inventions) -> Option<Staged> {
        let formula = without_wrappers(formula);
        stages(&formula).into_iter().take(MOST_STAGES).find_map(|stage| {
            let any = Expr::var(fresh, stage.sort());
            let (conditions, conclusion) = horn(&replaced(&formula, &stage, &any));
            let conclusion = self.read_off(conclusion, &stage, &any)?;
            let inputs = inputs(&stage);
            let is_about_input = |test: &Expr| inputs.iter().any(|it| contains(test, it));
            let kept: Vec<Expr> = conditions.into_iter().filter(|it| !is_about_input(it)).collect();
            let claim = Some(implication(&kept, &conclusion)).filter(|it| contains(it, &any))?;
            let of_stage =
                |fact: &Expr| implication(&horn(&formula).0, &replaced(fact, &any, &stage));
            let mut general = Some(claim.clone()).filter(|claim| self.tester.holds(claim));
            if general.is_none() {
                let facts = self.candidate_facts(&claim, &stage, &any, inventions).into_iter();
                let mut is_true =
                    |formula: &Expr| self.tester.passes(&claim_of(formula), FEW_TESTS);
                // A fact that follows from the claim only puts it in other words.
                let is_new =
                    |fact: &Expr| is_true(&of_stage(fact)) && !is_true(&conclusion.implies(fact));
                let facts: Vec<Expr> = facts.filter(is_new).take(MOST_FACTS).collect();
                general =
                    facts.iter().map(|fact| fact.implies(&claim)).find(|it| self.tester.holds(it));
                general = general.or_else(|| self.tester.with_fewest(facts, &claim));
            }
            let (general, mut facts) = (general?, Vec::new());
            for fact in horn(&general).0.iter().filter(|fact| !horn(&claim).0.contains(fact)) {
                let (conditions, fact) = horn(&of_stage(fact));
                facts.push(self.tester.with_fewest(conditions, &fact)?);
            }
            Some(Staged { general, stage, facts })
        })
    }

    /// `conclusion` with whatever else it says of the stage's input said of its result `any`.
    fn read_off(&mut self, mut conclusion: Expr, stage: &Expr, any: &Expr) -> Option<Expr> {
        for input in inputs(stage) {
            if contains(&conclusion, &input) {
                let gives_back =
                    |fun: &&Fun| fun.params() == [any.sort()] && fun.result() == input.sort();
                let views =
                    self.signature.iter().filter(gives_back).map(|fun| fun.call(vec![any.clone()]));
                let views =
                    [any.clone()].into_iter().filter(|it| it.sort() == input.sort()).chain(views);
                let mut read = views.map(|view| replaced(&conclusion, &input, &view));
                let is_true =
                    |it: &Expr| self.tester.passes(&claim_of(&replaced(it, any, stage)), FEW_TESTS);
                conclusion = read.find(is_true)?;
            }
        }
        // What is left must say more than that a thing equals itself.
        Some(conclusion)
            .filter(|it| it.as_bool().is_none() && !matches!(it.args(), [a, b] if a == b))
    }

    /// What might be said of `any`, in the program's words and then in invented ones.
    fn candidate_facts(
        &self,
        claim: &Expr,
        stage: &Expr,
        any: &Expr,
        inventions: &Inventions,
    ) -> Vec<Expr> {
        let given = variables(claim).into_iter().filter(|it| it != any && contains(stage, it));
        let limits = self.tester.constants.iter().filter(|it| contains(claim, it)).cloned();
        let fillers =
            parts(any).into_iter().map(|it| (it, 0)).chain(given.chain(limits).map(|it| (it, 1)));
        let fillers: Vec<_> = fillers.collect();
        let casting = self.roles().casting([&replaced(claim, any, stage)]);
        let is_apt = |test: &Expr| self.roles().admits(&replaced(test, any, stage), &casting);
        let mut found = callee(stage).map_or(Vec::new(), |fun| self.probes().own(&fillers, fun));
        for container in parts(any).iter().filter(|part| is_recursive(part.sort())) {
            let each = self.probes().of_each(container, &fillers, inventions, &is_apt);
            found.extend(each.into_iter().map(|(fact, weight)| (fact, weight + 10)));
            found.extend(inventions.orders(container).into_iter().map(|fact| (fact, 13)));
        }
        found.retain(|(fact, _)| fact.sort() == Sort::bool() && contains(fact, any));
        found.sort_by_key(|(_, weight)| *weight);
        distinct(found.into_iter().map(|(fact, _)| fact))
    }
}

/// The recursive calls whose data another takes apart, the outermost first.
fn stages(formula: &Expr) -> Vec<Expr> {
    fn source(value: &Expr) -> Option<&Expr> {
        match (value.op(), value.args()) {
            (Op::Sel(..), [whole]) if whole.sort().ctors().len() == 1 => source(whole),
            (Op::Call(fun), _) if is_stored(*fun) && fun.definition().recursive => Some(value),
            _ => None,
        }
    }
    let recurs = |call: &&Expr| callee(call).is_some_and(|fun| fun.definition().recursive);
    let args = formula.subterms().into_iter().filter(recurs).flat_map(taken_apart);
    let sources = args.filter(|arg| is_recursive(arg.sort())).filter_map(source);
    let mut found: Vec<Expr> = sources.filter(|it| !inputs(it).is_empty()).cloned().collect();
    found.sort_by_key(|stage| std::cmp::Reverse(stage.size()));
    distinct(found)
}

/// The lists and trees that `stage` is made from.
fn inputs(stage: &Expr) -> Vec<Expr> {
    let mut all = distinct(stage.subterms().into_iter().flat_map(taken_apart).flat_map(variables));
    all.retain(|it| is_recursive(it.sort()));
    all
}

/// The arguments that `call` recurs on, or all of them if it has no structural recursion.
fn taken_apart(call: &Expr) -> Vec<&Expr> {
    let Some(descent) = callee(call).map(|fun| &fun.definition().descent) else {
        return Vec::new();
    };
    let places = (0..call.args().len()).filter(|at| descent.is_empty() || descent.contains(at));
    places.map(|at| &call.args()[at]).collect()
}
