//! Certificates that use every rule, changed at random, never prove what the evaluator refutes.
//!
//! Each claim has a counter and a list that it does not mention. So a false one is false for all
//! their values, its step case follows from its hypothesis, and one slip in a rule would prove it.

use std::collections::BTreeMap;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Arithmetic, Certificate, Claim, Instance, Order, Refusal, Rule, Source};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::differential::{Run, TO_MISLEAD, TO_PROVE, programs};
use crate::support::{Program, Solver, certificate, instance, leaf};
use crate::unfold::{Unfolded, value_at};

const MUTANTS: usize = 24;

const COUNTERS: &str = "
    (defn down [] [(n Int)] Int (if (== n 0) 0 (down (- n 1))))
    (defn spin [] [(n Int)] Int (+ 1 (spin n)))";

struct Mutator<'a> {
    rng: TestRng,
    run: &'a Run,
    unfolded: Unfolded,
    /// The parameters of `main`, then the counter and the list.
    variables: Vec<Expr>,
    counter: Expr,
    list: Expr,
    down: Fun,
    spin: Fun,
}

impl<'a> Mutator<'a> {
    fn new(seed: u64, run: &'a Run) -> Self {
        let params = run.program.fun("main").params();
        let list = *params.iter().find(|sort| !sort.ctors().is_empty()).unwrap();
        let variables = Expr::vars(0, &[params, &[Sort::int(), list]].concat());
        let [counter, list] = variables.last_chunk().unwrap().clone();
        let [down, spin] = ["down", "spin"].map(|name| Program::new(COUNTERS).fun(name));
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_be_bytes().repeat(4));
        Self { rng, run, unfolded: run.unfolded(), variables, counter, list, down, spin }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A term that the run reaches and that `fits`.
    fn reached(&mut self, fits: impl Fn(&Expr) -> bool) -> Option<Expr> {
        let terms: Vec<Expr> =
            self.unfolded.terms.iter().filter(|term| fits(term)).cloned().collect();
        (!terms.is_empty()).then(|| self.pick(&terms))
    }

    fn claim(&self, formula: &Expr) -> Claim {
        let sorts = self.variables.iter().map(Expr::sort).collect();
        Claim::new(sorts, self.run.premise.implies(formula)).unwrap()
    }

    fn counter_plus(&self, step: i32) -> Expr {
        self.counter.binary(Prim::Add, &Expr::int(step))
    }

    fn one_less(&self) -> Expr {
        self.counter.binary(Prim::Sub, &Expr::int(1))
    }

    fn tail(&self) -> Expr {
        self.list.fields(1)[1].clone()
    }

    /// The variable that a split of the list gives its tail, if no split comes before.
    fn tail_variable(&self) -> Expr {
        Expr::var(self.variables.len() + 1, self.list.sort())
    }

    fn hypothesis(&self, counter: Expr, list: Expr) -> Instance {
        let args = [&self.variables[..self.run.values.len()], &[counter, list]].concat();
        Instance { source: Source::Hypothesis, args }
    }

    fn orders(&self) -> [Order; 5] {
        let (size, counter) = (Fun::size(self.list.sort(), false), self.counter.clone());
        [
            Order::Structural(vec![self.variables.len() - 1]),
            Order::Measure(vec![counter.clone()]),
            Order::Recursion(self.down, vec![counter.clone()]),
            Order::Measure(vec![counter.clone(), size.call(vec![self.list.clone()])]),
            Order::Recursion(self.spin, vec![counter]),
        ]
    }

    /// An induction whose base case cuts on the value of one reached term and splits on another.
    fn certificate(&mut self) -> Certificate {
        let unfolding = leaf(&self.unfolded.instances);
        let values = &self.run.values;
        let is_compound = |term: &Expr| !term.args().is_empty();
        let test = self.reached(|term| term.sort() == Sort::bool() && is_compound(term)).unwrap();
        let truth = value_at(&test, values).unwrap();
        let known = self.run.premise.implies(&test.equals(&truth));
        let calls =
            self.run.lie.subterms().into_iter().filter(|term| matches!(term.op(), Op::Call(_)));
        let evaluations: Vec<Instance> =
            calls.map(|call| instance(Source::Evaluation, &[&call.substitute(values)])).collect();
        let term = self.reached(|term| !term.sort().ctors().is_empty() && is_compound(term));
        let term = term.unwrap_or(test);
        let arms = vec![
            leaf(&evaluations);
            if term.sort() == Sort::bool() { 2 } else { term.sort().ctors().len() }
        ];
        let base = Rule::Cut(known, Box::new([unfolding, Rule::Split(term, arms)]));

        let (counter, list, kind) = (self.counter.clone(), self.list.clone(), self.below(4));
        let (term, step) = match kind {
            0 if self.below(2) == 0 => (list, self.hypothesis(counter, self.tail_variable())),
            0 => (list.is(0), self.hypothesis(counter, self.tail())),
            2 => {
                let is_safe = self.down.is_safe_on(std::slice::from_ref(&counter));
                let recurs = is_safe.and(&counter.equals(&Expr::int(0)).negated());
                (recurs.negated(), self.hypothesis(self.one_less(), list))
            }
            _ => (counter.binary(Prim::Lt, &Expr::int(0)), self.hypothesis(self.one_less(), list)),
        };
        let root = Rule::Split(term, vec![base, leaf(&[step])]);
        Certificate { order: Some(self.orders()[kind].clone()), ..certificate(root) }
    }

    fn mutate(&mut self, certificate: &mut Certificate) {
        match self.below(16) {
            0 => certificate.order = Some(self.pick(&self.orders())),
            1 => {
                certificate.lemmas.push(self.claim(&self.run.lie));
                let lemma = Instance { source: Source::Lemma(0), args: self.variables.clone() };
                add_to_each_leaf(&mut certificate.root, &[lemma]);
            }
            2 => certificate.inline.push(self.pick(&[self.spin, self.run.program.fun("main")])),
            3 | 4 => add_to_each_leaf(&mut certificate.root, &self.temptations()),
            5..8 => self.argue_in_a_circle(certificate),
            _ => self.mutate_rule(&mut certificate.root),
        }
    }

    /// Rests the whole claim on the hypothesis that an order comes nearest to allowing everywhere.
    fn argue_in_a_circle(&mut self, certificate: &mut Certificate) {
        let (counter, list, kind) = (self.counter.clone(), self.list.clone(), self.below(5));
        let has_size = instance(Source::Fact(Fun::size(list.sort(), false)), &[&list]);
        let hypothesis = match kind {
            0 => self.hypothesis(counter, self.tail()),
            1 | 2 => self.hypothesis(self.one_less(), list),
            _ => self.hypothesis(counter, list),
        };
        certificate.order = Some(self.orders()[kind].clone());
        certificate.root = leaf(&[hypothesis, has_size]);
    }

    fn mutate_rule(&mut self, rule: &mut Rule) {
        let (term, arms): (&mut Expr, &mut [Rule]) = match rule {
            Rule::Leaf(arithmetic, instances) => return self.mutate_leaf(arithmetic, instances),
            Rule::Split(_, arms) if self.below(10) == 0 && !arms.is_empty() => {
                arms.remove(self.below(arms.len()));
                return;
            }
            Rule::Split(term, arms) => (term, arms),
            Rule::Cut(formula, both) => (formula, &mut **both),
        };
        if arms.is_empty() {
            return;
        }
        let arm = self.below(arms.len());
        match self.below(12) {
            0 => *rule = arms[arm].clone(),
            1 => arms.fill(arms[arm].clone()),
            2 => arms.reverse(),
            3 => *term = self.stray(term.sort()),
            4 => {
                let formula = self.stray(Sort::bool());
                *rule = Rule::Cut(formula, Box::new([arms[arm].clone(), rule.clone()]));
            }
            5 => *term = self.stray(Sort::int()),
            // The base case is the one that a false claim leaves open.
            6..9 => self.mutate_rule(&mut arms[arm]),
            _ if matches!(arms[0], Rule::Leaf(..)) => self.mutate_rule(arms.last_mut().unwrap()),
            _ => self.mutate_rule(&mut arms[0]),
        }
    }

    fn mutate_leaf(&mut self, arithmetic: &mut Arithmetic, instances: &mut Vec<Instance>) {
        match self.below(6) {
            0 => *arithmetic = Arithmetic::Opaque,
            1 if !instances.is_empty() => _ = instances.remove(self.below(instances.len())),
            2 if !instances.is_empty() => {
                let at = self.below(instances.len());
                let arg = self.below(instances[at].args.len());
                instances[at].args[arg] = self.stray(instances[at].args[arg].sort());
            }
            _ => instances.extend(self.temptations()),
        }
    }

    /// A term of this sort, which may be out of scope.
    fn stray(&mut self, sort: Sort) -> Expr {
        let (lie, absent) = (self.run.lie.clone(), Expr::var(self.variables.len(), sort));
        let ints =
            [self.counter.clone(), self.one_less(), self.counter_plus(1), self.counter_plus(0)];
        let lists = [self.list.clone(), self.tail(), self.tail_variable()];
        let formulas = [Expr::bool(false), self.run.premise.implies(&lie), lie];
        let reached = self.reached(|term| term.sort() == sort);
        let all = ints.into_iter().chain(lists).chain(formulas).chain(reached).chain([absent]);
        self.pick(&all.filter(|term| term.sort() == sort).collect::<Vec<_>>())
    }

    /// Instances that would prove anything, but for a side condition.
    fn temptations(&mut self) -> Vec<Instance> {
        let (counter, list) = (self.counter.clone(), self.list.clone());
        let index = self.variables.len();
        let is_counter =
            Expr::var(index, Sort::int()).equals(&counter).abstracted(index, Sort::int());
        match self.below(8) {
            0 => vec![instance(Source::Equation(self.spin), &[&counter])],
            1 => vec![
                instance(Source::Fact(Fun::exception(Sort::int())), &[&is_counter]),
                instance(Source::Always, &[&is_counter, &self.one_less()]),
            ],
            2 => vec![Instance { source: Source::Lemma(0), args: self.variables.clone() }],
            3 => vec![instance(Source::Evaluation, &[&self.run.lie.substitute(&self.run.values)])],
            4 => {
                let (counter, list) = (self.stray(Sort::int()), self.stray(list.sort()));
                vec![self.hypothesis(counter, list)]
            }
            5 | 6 => vec![self.hypothesis(counter, list)],
            _ => vec![self.hypothesis(self.one_less(), self.tail())],
        }
    }
}

fn add_to_each_leaf(rule: &mut Rule, extra: &[Instance]) {
    match rule {
        Rule::Split(_, arms) => arms.iter_mut().for_each(|arm| add_to_each_leaf(arm, extra)),
        Rule::Cut(_, both) => both.iter_mut().for_each(|part| add_to_each_leaf(part, extra)),
        Rule::Leaf(_, instances) => instances.extend_from_slice(extra),
    }
}

#[test]
fn no_mutant_proves_what_the_evaluator_refutes() {
    let (count, solver) = (programs(30), Solver::new());
    let (mut refusals, mut open, mut proofs) = (BTreeMap::new(), 0, 0);
    for seed in 0..count {
        let run = Run::new(seed, true);
        let mut mutator = Mutator::new(seed, &run);
        let (original, lie) = (mutator.certificate(), mutator.claim(&run.lie));
        let truth = run.truth.as_ref().map(|truth| mutator.claim(truth));
        let context = &run.context;
        assert!(truth.iter().all(|truth| solver.proves(truth, &original, TO_PROVE)), "{context}");
        assert!(!solver.proves(&lie, &original, TO_MISLEAD), "{context}");
        for number in 0..MUTANTS {
            let mut mutant = original.clone();
            (0..=number % 3).for_each(|_| mutator.mutate(&mut mutant));
            match solver.check(&lie, &mutant, TO_MISLEAD) {
                Ok(()) => panic!("mutant {number} proves a lie\n{context}"),
                Err(Refusal::OpenGoal) => {
                    let proves = |truth| solver.check(truth, &mutant, TO_MISLEAD).is_ok();
                    (open, proofs) = (open + 1, proofs + u64::from(truth.iter().any(proves)));
                }
                Err(refusal) => *refusals.entry(format!("{refusal:?}")).or_insert(0) += 1,
            }
        }
    }
    // Mutants must meet each side condition, and get past them too: some still prove the truth.
    let summary = format!("{open} reached Z3, {proofs} proved the truth, refused {refusals:?}");
    let met = [
        "BadCut",
        "BadInline",
        "BadInstance",
        "BadSplit",
        "NoSuchSource",
        "NotSmaller",
        "UnprovenLemma",
    ];
    assert!(refusals.keys().eq(met), "{summary}");
    assert!(count < proofs && proofs < open && 3 * open > count * MUTANTS as u64, "{summary}");
}
