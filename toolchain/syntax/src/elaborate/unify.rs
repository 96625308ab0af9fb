//! Solves omitted type arguments by unification.
//!
//! Upstream infers less, by one-sided matching. Whatever it infers is forced by the same
//! equations, so the answers, and the hashes, agree wherever it has one.

use oath_kernel::lang::{MAX_TYPE_SIZE, MAX_TYPE_WORK, Ty};

use crate::Names;

/// Type variables from this index up are unknowns.
const FIRST_UNKNOWN: u32 = 1 << 31;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Failure {
    Clash,
    Unsolved,
    TooLarge,
}

pub(super) struct Unknowns<'n> {
    names: &'n Names,
    solutions: Vec<Option<Ty>>,
    /// Bounded, since inferred types can double at every call.
    steps: usize,
}

fn unknown(ty: &Ty) -> Option<usize> {
    let Ty::Var(index) = ty else { return None };
    index.checked_sub(FIRST_UNKNOWN).map(|index| index as usize)
}

pub(super) fn is_unknown(ty: &Ty) -> bool {
    unknown(ty).is_some()
}

impl<'n> Unknowns<'n> {
    pub fn new(names: &'n Names) -> Self {
        Self { names, solutions: Vec::new(), steps: 0 }
    }

    pub fn fresh(&mut self) -> Ty {
        self.solutions.push(None);
        Ty::Var(FIRST_UNKNOWN + self.solutions.len() as u32 - 1)
    }

    /// `ty`, or what it is known to be if it is an unknown.
    pub fn head<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Some(solution) = unknown(ty).and_then(|index| self.solutions[index].as_ref()) {
            ty = solution;
        }
        ty
    }

    pub fn unify(&mut self, a: &Ty, b: &Ty) -> Result<(), Failure> {
        self.unify_at(a, b, 0)
    }

    fn unify_at(&mut self, a: &Ty, b: &Ty, depth: usize) -> Result<(), Failure> {
        step(&mut self.steps, depth)?;
        if [a, b].iter().any(|ty| unknown(ty).is_some_and(|index| self.solutions[index].is_some()))
        {
            let (a, b) = (self.head(a).clone(), self.head(b).clone());
            return self.unify_at(&a, &b, depth);
        }
        let alike = match (a, b, unknown(a), unknown(b)) {
            (.., Some(x), Some(y)) if x == y => true,
            // The newer unknown points at the older, which keeps chains short.
            (_, ty, Some(x), y) if Some(x) > y => return self.solve(x, ty),
            (ty, _, _, Some(y)) => return self.solve(y, ty),
            (Ty::Fun(..), Ty::Fun(..), ..) => true,
            (Ty::Data(a, _), Ty::Data(b, _), ..) => self.names.same_datatype(a, b),
            (Ty::Record(a), Ty::Record(b), ..) => {
                a.iter().map(|(name, _)| name).eq(b.iter().map(|(name, _)| name))
            }
            _ => a == b,
        };
        if !alike {
            return Err(Failure::Clash);
        }
        a.children().zip(b.children()).try_for_each(|(a, b)| self.unify_at(a, b, depth + 1))
    }

    fn solve(&mut self, index: usize, ty: &Ty) -> Result<(), Failure> {
        // A type cannot contain itself.
        let occurs = |other| if other == index { Err(Failure::Clash) } else { Ok(()) };
        self.solutions[index] = Some(self.expand(ty, &occurs)?);
        Ok(())
    }

    /// `ty` with what is known so far filled in.
    pub fn so_far(&mut self, ty: &Ty) -> Result<Ty, Failure> {
        self.expand(ty, &|_| Ok(()))
    }

    /// `ty` with every unknown filled in.
    pub fn solved(&mut self, ty: &Ty) -> Result<Ty, Failure> {
        self.expand(ty, &|_| Err(Failure::Unsolved))
    }

    fn expand(&mut self, ty: &Ty, open: Open) -> Result<Ty, Failure> {
        let mut steps = self.steps;
        let ty = self.expand_at(ty, open, &mut steps, 0);
        self.steps = steps;
        ty
    }

    fn expand_at(
        &self,
        ty: &Ty,
        open: Open,
        steps: &mut usize,
        depth: usize,
    ) -> Result<Ty, Failure> {
        step(steps, depth)?;
        if *steps - self.steps > MAX_TYPE_SIZE {
            return Err(Failure::TooLarge);
        }
        let mut part = |ty: &Ty| self.expand_at(ty, open, steps, depth + 1);
        Ok(match self.head(ty) {
            Ty::Fun(from, to) => Ty::Fun(Box::new(part(from)?), Box::new(part(to)?)),
            Ty::Data(hash, args) => {
                let mut expanded = Vec::with_capacity(args.len());
                for arg in args {
                    expanded.push(part(arg)?);
                }
                Ty::Data(*hash, expanded)
            }
            Ty::Record(fields) => Ty::Record(
                fields
                    .iter()
                    .map(|(name, ty)| Ok((name.clone(), part(ty)?)))
                    .collect::<Result<_, _>>()?,
            ),
            leaf => {
                unknown(leaf).map_or(Ok(()), open)?;
                leaf.clone()
            }
        })
    }
}

/// Decides about an unknown that has no solution yet.
type Open<'a> = &'a dyn Fn(usize) -> Result<(), Failure>;

fn step(steps: &mut usize, depth: usize) -> Result<(), Failure> {
    *steps += 1;
    if *steps > MAX_TYPE_WORK || depth > MAX_TYPE_SIZE { Err(Failure::TooLarge) } else { Ok(()) }
}
