//! The most times that one call of a function can use a capability.

use std::collections::{HashMap, HashSet};

use oath_check::{Calls, each_typed};
use oath_kernel::lang::{Hash, Term, Ty};

use crate::Graph;

/// Any count is less than no bound.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uses {
    Times(u64),
    /// With the reason.
    Unbounded(String),
}

const NONE: Uses = Uses::Times(0);

impl Uses {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Times(a), Self::Times(b)) => Self::Times(a.saturating_add(b)),
            (a, b) => a.max(b),
        }
    }

    /// These uses, if they may be repeated any number of times.
    fn repeated(self, why: impl FnOnce() -> String) -> Self {
        if let Self::Times(1..) = self { Self::Unbounded(why()) } else { self }
    }
}

pub struct Counter<'a> {
    graph: &'a Graph<'a>,
    capability: &'a str,
    /// The other capabilities behind which the project may put this one.
    fronts: HashSet<&'a str>,
    names: HashMap<Hash, usize>,
    known: HashMap<Hash, Uses>,
}

/// One function's body, with the places where it takes the capability out of a record.
struct Body<'a> {
    name: &'a str,
    /// For each, the number of arguments that make a whole call; `None` where calls cannot be counted.
    sites: HashMap<*const Term, Option<usize>>,
}

impl<'a> Counter<'a> {
    pub fn new(graph: &'a Graph<'a>, capability: usize) -> Self {
        let is_front = |name: &&str| {
            graph.shortest(graph.capability(name), |node| node == capability, |_| true).is_some()
        };
        Self {
            graph,
            capability: graph.capabilities[capability - graph.functions.len()],
            fronts: graph.capabilities.iter().copied().filter(is_front).collect(),
            names: graph
                .functions
                .iter()
                .enumerate()
                .map(|(node, (_, def))| (def.hash, node))
                .collect(),
            known: HashMap::new(),
        }
    }

    pub fn uses(&mut self, function: Hash) -> Uses {
        if let Some(known) = self.known.get(&function) {
            return known.clone();
        }
        let env = self.graph.env;
        let (name, def) = self.graph.functions[self.names[&function]];
        let Some(func) = env.func(&function) else { return NONE };
        let mut body = Body { name, sites: HashMap::new() };
        if !def.calls.capabilities.is_empty() || !def.calls.generic_fields.is_empty() {
            each_typed(env, function, &func.body, &mut Vec::new(), &mut |term, locals| {
                match Calls::capability(env, function, term, locals) {
                    Some(field) if field == self.capability => {
                        let arity =
                            env.type_of(term, Some(function), locals).map_or(1, |ty| arrows(&ty));
                        body.sites.insert(term, Some(arity));
                    }
                    Some(field) if self.fronts.contains(field.as_str()) => {
                        body.sites.insert(term, None);
                    }
                    _ => {}
                }
                if let Some(field) = Calls::generic_field(env, function, term, locals)
                    && (field == self.capability || self.fronts.contains(field.as_str()))
                {
                    body.sites.insert(term, None);
                }
            });
        }
        let mut inner = &func.body;
        while let Term::Lam(_, rest) = inner {
            inner = rest;
        }
        let mut uses = self.count(&body, inner);
        if def.calls.recursive {
            uses = uses.repeated(|| format!("{name} is recursive"));
        }
        self.known.insert(function, uses.clone());
        uses
    }

    fn count(&mut self, body: &Body, term: &Term) -> Uses {
        let (mut head, mut total, mut given) = (term, NONE, 0);
        while let Term::App(function, argument) = head {
            (head, total, given) = (function, total.plus(self.count(body, argument)), given + 1);
        }
        let escapes = || format!("{} puts it in a function value", body.name);
        let once_called =
            |uses: Uses, arity| if given >= arity { uses } else { uses.repeated(escapes) };
        let own = match (head, body.sites.get(&std::ptr::from_ref(head))) {
            (_, Some(Some(arity))) => once_called(Uses::Times(1), *arity),
            (Term::Field(_, field), Some(None)) if field == self.capability => {
                Uses::Unbounded(escapes())
            }
            (Term::Field(_, front), Some(None)) => {
                Uses::Unbounded(format!("it may stand behind capability {front}"))
            }
            (Term::Ref(callee, _), _) => {
                let arity = self.graph.env.func(callee).map_or(0, |func| func.arity());
                once_called(self.uses(*callee), arity)
            }
            _ => NONE,
        };
        let mut parts = head.children().map(|child| self.count(body, child));
        let inside = match head {
            Term::If(..) | Term::Match(..) => {
                parts.next().unwrap_or(NONE).plus(parts.max().unwrap_or(NONE))
            }
            Term::Lam(..) => parts.fold(NONE, Uses::plus).repeated(escapes),
            _ => parts.fold(NONE, Uses::plus),
        };
        total.plus(own).plus(inside)
    }
}

fn arrows(ty: &Ty) -> usize {
    if let Ty::Fun(_, result) = ty { 1 + arrows(result) } else { 0 }
}
