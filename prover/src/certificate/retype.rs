//! Carries the certificate of a generic statement over to other types.
//!
//! A generic statement is proven at `Int`, where an item and a count look alike. So each term is
//! read at every type that it could have, and its surroundings choose. A wrong choice, or a proof
//! that leans on `Int` itself, gives a certificate that the kernel refuses.

use std::rc::Rc;
use std::sync::Arc;

use oath_kernel::lang::Ty;
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Sort, lower_function};
use oath_kernel::proof::{Case, Certificate, Claim, Instance, Order, Rule, Source};
use oath_lemmas::terms::{distinct, functions, is_literal, owner, simplest};
use rustc_hash::FxHashMap;

use super::Certified;
use super::table::World;

/// The most readings of one type, function or list of arguments that are tried.
const MOST_READINGS: usize = 32;

/// The readings of the terms of one case, no two of a term with the same sort.
type Readings = FxHashMap<Expr, Rc<[Expr]>>;

struct Retyper<'a> {
    world: World<'a>,
    /// Types, each with one that may take its place.
    changes: Vec<(Ty, Ty)>,
    functions: FxHashMap<Fun, Rc<[Fun]>>,
    /// By the claim that each proves.
    proofs: FxHashMap<Claim, Option<Arc<Certified>>>,
}

impl Certified {
    /// This proof as one of `claim`, which says the same at other types. It is not yet checked.
    pub fn retyped(&self, claim: &Claim, world: World) -> Option<Arc<Self>> {
        let stored =
            |claim: &Claim| functions(claim.body()).into_iter().map(|fun| owner(fun).kind());
        let pairs = stored(&self.claim).flat_map(|old| stored(claim).map(move |new| (old, new)));
        let changes = pairs.flat_map(|pair| match pair {
            (FunKind::Stored(a, old), FunKind::Stored(b, new)) if a == b => old
                .iter()
                .cloned()
                .zip(new.iter().cloned())
                .filter(|(old, new)| old != new)
                .collect(),
            _ => Vec::new(),
        });
        let (functions, proofs) = Default::default();
        Retyper { world, changes: distinct(changes), functions, proofs }.proof(self, claim)
    }
}

/// Each way to take one from each of `choices`, the earliest choices first.
fn combinations<T: Clone>(choices: impl IntoIterator<Item = impl AsRef<[T]>>) -> Vec<Vec<T>> {
    choices.into_iter().fold(vec![Vec::new()], |rows, choice| {
        let longer = |row: &Vec<T>| -> Vec<Vec<T>> {
            choice
                .as_ref()
                .iter()
                .map(|next| [&row[..], std::slice::from_ref(next)].concat())
                .collect()
        };
        rows.iter().flat_map(longer).take(MOST_READINGS).collect()
    })
}

impl Retyper<'_> {
    fn proof(&mut self, old: &Certified, claim: &Claim) -> Option<Arc<Certified>> {
        if let Some(known) = self.proofs.get(claim) {
            return known.clone();
        }
        let proof = self.fresh_proof(old, claim).map(Arc::new);
        self.proofs.insert(claim.clone(), proof.clone());
        proof
    }

    fn fresh_proof(&mut self, old: &Certified, claim: &Claim) -> Option<Certified> {
        let mut lemmas = Vec::new();
        for lemma in &old.lemmas {
            for fun in
                lemma.total().map(|fun| self.functions(fun)).iter().flat_map(|all| all.iter())
            {
                let is_same = Some(*fun) == lemma.total();
                lemmas.extend(if is_same {
                    Some(lemma.clone())
                } else {
                    self.proof(lemma, &Claim::total(*fun))
                });
            }
        }
        let (variables, seen) = (claim.variables(), &mut Readings::default());
        let order = match &old.certificate.order {
            Some(Order::Measure(terms)) => {
                Some(Order::Measure(self.arguments(terms, variables, seen).into_iter().next()?))
            }
            Some(Order::Recursion(fun, args)) => {
                let (fun, args) = self.call(*fun, args, variables, seen)?;
                Some(Order::Recursion(fun, args))
            }
            order => order.clone(),
        };
        let root = self.rule(&old.certificate.root, &Case::of(claim), (old, claim), &mut lemmas)?;
        let inline = old.certificate.inline.iter().flat_map(|fun| self.functions(*fun).to_vec());
        let claims = lemmas.iter().map(|lemma| lemma.claim.clone()).collect();
        let certificate = Certificate { lemmas: claims, order, inline: distinct(inline), root };
        Some(Certified::new(claim, certificate, lemmas, &old.strategy))
    }

    fn rule(
        &mut self,
        rule: &Rule,
        case: &Case,
        whole: (&Certified, &Claim),
        lemmas: &mut Vec<Arc<Certified>>,
    ) -> Option<Rule> {
        let (variables, seen) = (&case.variables, &mut Readings::default());
        Some(match rule {
            Rule::Split(term, arms) => {
                let term = self.readings(term, variables, seen).first()?.clone();
                let cases = case.split(&term).ok()?;
                let arms =
                    arms.iter().zip(&cases).map(|(arm, case)| self.rule(arm, case, whole, lemmas));
                Rule::Split(term.clone(), arms.collect::<Option<_>>()?)
            }
            Rule::Cut(formula, both) => {
                let formula = self.readings(formula, variables, seen).first()?.clone();
                let cases = case.cut(&formula).ok()?;
                let [first, second] =
                    [0, 1].map(|at| self.rule(&both[at], &cases[at], whole, lemmas));
                Rule::Cut(formula, Box::new([first?, second?]))
            }
            Rule::Leaf(arithmetic, instances) => {
                let each = instances
                    .iter()
                    .flat_map(|it| self.instances(it, variables, seen, whole, lemmas));
                Rule::Leaf(*arithmetic, each.collect())
            }
        })
    }

    /// The readings of `instance`. One about constants alone may be needed at several types.
    fn instances(
        &mut self,
        instance: &Instance,
        variables: &[Sort],
        seen: &mut Readings,
        (old, claim): (&Certified, &Claim),
        lemmas: &mut Vec<Arc<Certified>>,
    ) -> Vec<Instance> {
        let mut found = Vec::new();
        for args in self.arguments(&instance.args, variables, seen) {
            let sorts: Vec<Sort> = args.iter().map(Expr::sort).collect();
            let mut fitting =
                |fun| self.functions(fun).to_vec().into_iter().filter(|it| it.params() == sorts);
            let sources: Vec<Source> = match instance.source {
                Source::Hypothesis if sorts != claim.variables() => Vec::new(),
                Source::Always if Expr::checked(Op::Apply, args.clone()).is_none() => Vec::new(),
                Source::Equation(fun) => fitting(fun).map(Source::Equation).collect(),
                Source::Fact(fun) => fitting(fun).map(Source::Fact).collect(),
                Source::Lemma(at) => {
                    let lemma = old.lemmas.get(at).and_then(|lemma| self.lemma(lemma, &sorts));
                    let position = |lemma: Arc<Certified>| {
                        let known = lemmas.iter().position(|known| known.claim == lemma.claim);
                        lemmas.extend(known.is_none().then_some(lemma));
                        Source::Lemma(known.unwrap_or(lemmas.len() - 1))
                    };
                    lemma.map(position).into_iter().collect()
                }
                source => vec![source],
            };
            found.extend(sources.into_iter().map(|source| Instance { source, args: args.clone() }));
        }
        found
    }

    /// `lemma` with variables of these sorts.
    fn lemma(&mut self, lemma: &Arc<Certified>, sorts: &[Sort]) -> Option<Arc<Certified>> {
        let body =
            self.readings(lemma.claim.body(), sorts, &mut Readings::default()).first()?.clone();
        match Claim::new(sorts.to_vec(), body)? {
            claim if claim == lemma.claim => Some(lemma.clone()),
            claim => self.proof(lemma, &claim),
        }
    }

    fn call(
        &mut self,
        fun: Fun,
        args: &[Expr],
        variables: &[Sort],
        seen: &mut Readings,
    ) -> Option<(Fun, Vec<Expr>)> {
        let funs = self.functions(fun);
        self.arguments(args, variables, seen).into_iter().find_map(|args| {
            let fits = |fun: &&Fun| args.iter().map(Expr::sort).eq(fun.params().iter().copied());
            Some((*funs.iter().find(fits)?, args))
        })
    }

    /// The readings of a list of terms. A literal may be a value that the proof had no use for.
    fn arguments(
        &mut self,
        args: &[Expr],
        variables: &[Sort],
        seen: &mut Readings,
    ) -> Vec<Vec<Expr>> {
        let each = args.iter().map(|arg| match is_literal(arg) {
            true => {
                let others = self.sorts(arg.sort()).into_iter().filter(|sort| *sort != arg.sort());
                [arg.clone()].into_iter().chain(others.map(simplest)).collect()
            }
            false => self.readings(arg, variables, seen),
        });
        combinations(each.collect::<Vec<Rc<[Expr]>>>())
    }

    fn readings(&mut self, term: &Expr, variables: &[Sort], seen: &mut Readings) -> Rc<[Expr]> {
        if let Some(known) = seen.get(term) {
            return known.clone();
        }
        let ops: Vec<Op> = match term.op() {
            Op::Var(at, _) => {
                variables.get(*at as usize).map(|sort| Op::Var(*at, *sort)).into_iter().collect()
            }
            Op::Ctor(sort, ctor) => {
                self.sorts(*sort).into_iter().map(|it| Op::Ctor(it, *ctor)).collect()
            }
            Op::Call(fun) => self.functions(*fun).iter().copied().map(Op::Call).collect(),
            Op::Lambda(fun) => self.functions(*fun).iter().copied().map(Op::Lambda).collect(),
            op => vec![op.clone()],
        };
        let each: Vec<_> =
            term.args().iter().map(|arg| self.readings(arg, variables, seen)).collect();
        let (rows, mut found) = (combinations(each), Vec::<Expr>::new());
        for (op, args) in ops.iter().flat_map(|op| rows.iter().map(move |args| (op, args))) {
            let reading = Expr::checked(op.clone(), args.clone());
            found
                .extend(reading.filter(|new| found.iter().all(|known| known.sort() != new.sort())));
        }
        seen.entry(term.clone()).or_insert(found.into()).clone()
    }

    /// The readings of `fun`, the most changed first.
    fn functions(&mut self, fun: Fun) -> Rc<[Fun]> {
        if let Some(known) = self.functions.get(&fun) {
            return known.clone();
        }
        let World { env, inventions } = self.world;
        let found: Vec<Fun> = match (fun.kind(), inventions.origin(fun)) {
            (_, Some((invention, sort))) => {
                let kinds = invention
                    .item()
                    .map_or(vec![None], |it| self.sorts(it).into_iter().map(Some).collect());
                let pairs = self
                    .sorts(sort)
                    .into_iter()
                    .flat_map(|sort| kinds.iter().map(move |it| (sort, *it)));
                let fitting = pairs
                    .filter(|(sort, item)| item.is_none_or(|item| sort.parts().contains(&item)));
                fitting
                    .filter_map(|(sort, item)| inventions.function(invention.of_item(item), sort))
                    .collect()
            }
            (FunKind::Stored(code, types), _) if !types.is_empty() => {
                let all = combinations(types.iter().map(|ty| self.types(ty)));
                all.iter()
                    .filter_map(|types| lower_function(env, env.by_code(code)?, types).ok())
                    .collect()
            }
            (FunKind::Safe(owner), _) => {
                self.functions(*owner).iter().filter_map(|it| it.definition().safe).collect()
            }
            (FunKind::Size { deep }, _) => {
                self.sorts(fun.params()[0]).into_iter().map(|sort| Fun::size(sort, *deep)).collect()
            }
            (FunKind::Exception, _) => {
                self.sorts(fun.result()).into_iter().map(Fun::exception).collect()
            }
            (FunKind::Closure, _) => {
                let (body, mut found) = (fun.definition().body.as_slice(), Vec::new());
                for params in combinations(fun.params().iter().map(|param| self.sorts(*param))) {
                    let bodies = self.readings(&body[0], &params, &mut Readings::default());
                    found.extend(
                        bodies.iter().filter_map(|body| Fun::closure(params.clone(), body.clone())),
                    );
                }
                found
            }
            _ => vec![fun],
        };
        self.functions.entry(fun).or_insert(found.into()).clone()
    }

    fn sorts(&self, sort: Sort) -> Vec<Sort> {
        self.types(sort.ty()).iter().filter_map(|ty| Sort::of(self.world.env, ty).ok()).collect()
    }

    /// The readings of `ty`, of which it is itself the last.
    fn types(&self, ty: &Ty) -> Vec<Ty> {
        let changed = self.changes.iter().filter(|(from, _)| from == ty).map(|(_, to)| to.clone());
        let inside = |parts: Vec<&Ty>| {
            combinations(parts.into_iter().map(|part| self.types(part))).into_iter()
        };
        let rebuilt: Vec<Ty> = match ty {
            Ty::Data(hash, args) => {
                inside(args.iter().collect()).map(|args| Ty::Data(*hash, args)).collect()
            }
            Ty::Fun(from, to) => inside(vec![from, to])
                .map(|it| Ty::Fun(it[0].clone().into(), it[1].clone().into()))
                .collect(),
            Ty::Record(fields) => {
                let named = |types: Vec<Ty>| {
                    fields.iter().map(|(name, _)| name.clone()).zip(types).collect()
                };
                inside(fields.iter().map(|(_, ty)| ty).collect())
                    .map(|it| Ty::Record(named(it)))
                    .collect()
            }
            _ => vec![ty.clone()],
        };
        distinct(changed.chain(rebuilt))
    }
}
