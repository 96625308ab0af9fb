//! What may call what. A body that mentions a function may call it; properties do not count.

use std::collections::{BTreeMap, BTreeSet};

use oath_check::{Definition, Supply, Survey};
use oath_kernel::lang::{Env, Hash, Ty};

/// Functions and then capabilities, each in the order of their names and known by position.
#[derive(Clone)]
pub struct Graph<'a> {
    pub(crate) env: &'a Env,
    pub(crate) functions: Vec<(&'a str, &'a Definition)>,
    pub(crate) capabilities: Vec<&'a str>,
    /// A capability's edges lead to what the project itself puts into that field.
    pub(crate) edges: Vec<Vec<usize>>,
    /// The capabilities that are somewhere given a function of unknown origin.
    opaque: BTreeSet<usize>,
}

impl<'a> Graph<'a> {
    /// The graph of `survey`'s functions.
    pub fn new(env: &'a Env, survey: &'a Survey) -> Self {
        let functions =
            survey.definitions.iter().filter(|(_, def)| def.signature.is_some() && !def.lemma);
        let functions: Vec<_> = functions.map(|(name, def)| (name.as_str(), def)).collect();
        let mut capabilities = BTreeSet::new();
        for (_, def) in &functions {
            let supplied = def.calls.supplies.iter().filter(|supply| !supply.generic);
            let supplied = supplied.map(|supply| &supply.capability);
            capabilities.extend(def.calls.capabilities.iter().chain(supplied).map(String::as_str));
            env.func(&def.hash).iter().for_each(|func| declared(&func.ty, &mut capabilities));
        }
        let capabilities = Vec::from_iter(capabilities);
        let mut graph =
            Self { env, functions, capabilities, edges: Vec::new(), opaque: BTreeSet::new() };

        let mut edges = vec![Vec::new(); graph.functions.len() + graph.capabilities.len()];
        let mut opaque = BTreeSet::new();
        let used = |names: &BTreeSet<String>| {
            Vec::from_iter(names.iter().filter_map(|name| graph.capability(name)))
        };
        for (node, (_, def)) in graph.functions.iter().enumerate() {
            let callees = Vec::from_iter(def.uses.iter().filter_map(|name| graph.function(name)));
            for supply in &def.calls.supplies {
                let Some(field) = graph.capability(&supply.capability) else { continue };
                let is_supplied =
                    |other: &&usize| supply.functions.contains(&graph.functions[**other].1.hash);
                edges[field].extend(callees.iter().chain([&node]).filter(is_supplied));
                edges[field]
                    .extend(used(&supply.capabilities).into_iter().filter(|other| *other != field));
                opaque.extend(supply.opaque.then_some(field));
            }
            edges[node] =
                [callees, used(&def.calls.capabilities), used(&def.calls.generic_fields)].concat();
        }
        for targets in &mut edges {
            targets.sort_unstable();
            targets.dedup();
        }
        (graph.edges, graph.opaque) = (edges, opaque);
        graph
    }

    pub(crate) fn function(&self, name: &str) -> Option<usize> {
        self.functions.binary_search_by_key(&name, |(name, _)| name).ok()
    }

    pub(crate) fn capability(&self, name: &str) -> Option<usize> {
        Some(self.functions.len() + self.capabilities.binary_search(&name).ok()?)
    }

    pub(crate) fn is_function(&self, node: usize) -> bool {
        node < self.functions.len()
    }

    pub(crate) fn name(&self, node: usize) -> String {
        match node.checked_sub(self.functions.len()) {
            None => self.functions[node].0.to_owned(),
            Some(capability) => format!("capability {}", self.capabilities[capability]),
        }
    }

    pub(crate) fn is_indirect(&self, node: usize) -> bool {
        self.functions.get(node).is_some_and(|(_, def)| def.calls.indirect)
    }

    pub(crate) fn is_opaque(&self, node: usize) -> bool {
        self.opaque.contains(&node)
    }

    /// Whether a caller can hand `node` a function other than as a capability.
    pub(crate) fn takes_functions(&self, node: usize) -> bool {
        let mut rest = self.env.func(&self.functions[node].1.hash).map(|func| &func.ty);
        while let Some(Ty::Fun(parameter, result)) = rest {
            if Supply::hides_function(self.env, parameter) {
                return true;
            }
            rest = Some(result);
        }
        // A result that holds functions can be called later, with any argument.
        rest.is_some_and(|result| Supply::hides_function(self.env, result))
    }

    /// Whether `node` can hand its caller a function, as its result or to a callback.
    pub(crate) fn gives_functions(&self, node: usize) -> bool {
        let func = self.functions.get(node).and_then(|(_, def)| self.env.func(&def.hash));
        let Some(func) = func else { return false };
        let mut rest = &func.ty;
        for _ in 0..func.arity() {
            let Ty::Fun(parameter, result) = rest else { break };
            if receives_function(self.env, parameter) {
                return true;
            }
            rest = result;
        }
        Supply::hides_function(self.env, rest)
    }

    /// The shortest path of at least one step from `sources` to a target, through open nodes only.
    pub(crate) fn shortest(
        &self,
        sources: impl IntoIterator<Item = usize>,
        is_target: impl Fn(usize) -> bool,
        is_open: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        // A source is one node as a start and another as a step, so that it can be its own target.
        let sources = Vec::from_iter(sources);
        let next = |at: &Option<(usize, bool)>| {
            let nodes = at.map_or(&sources, |(node, _)| &self.edges[node]);
            let is_step = at.is_some();
            let open = nodes.iter().filter(|node| is_open(**node));
            open.map(move |node| Some((*node, is_step)))
        };
        let is_end = |at: &Option<_>| at.is_some_and(|(node, is_step)| is_step && is_target(node));
        let path = pathfinding::prelude::bfs(&None, next, is_end)?;
        Some(path.into_iter().flatten().map(|(node, _)| node).collect())
    }

    /// The shortest path to a call that could go anywhere.
    ///
    /// A function value that a source makes for itself is mentioned somewhere along its edges. So
    /// only one that comes from outside is unknown: as an argument, or through an opaque capability.
    pub(crate) fn unresolved(
        &self,
        sources: &BTreeSet<usize>,
        is_open: impl Fn(usize) -> bool + Copy,
    ) -> Option<Vec<usize>> {
        let exposed =
            sources.iter().copied().filter(|node| is_open(*node) && self.takes_functions(*node));
        let exposed: Vec<_> = exposed.collect();
        let at_once = exposed.iter().find(|node| self.is_indirect(**node)).map(|node| vec![*node]);
        at_once.or_else(|| self.shortest(exposed, |node| self.is_indirect(node), is_open)).or_else(
            || {
                self.opaque.first()?;
                self.shortest(sources.iter().copied(), |node| self.is_opaque(node), is_open)
            },
        )
    }

    /// A hash of all that claims depend on but counts of uses: names, edges and unknown calls.
    pub fn shape(&self) -> Hash {
        let node = |node: usize| {
            let recursive = self.functions.get(node).is_some_and(|(_, def)| def.calls.recursive);
            let unknown = self.is_indirect(node) || self.is_opaque(node);
            (self.name(node), (&self.edges[node], recursive, unknown))
        };
        let nodes: BTreeMap<_, _> = (0..self.edges.len()).map(node).collect();
        Hash::of(&serde_json::to_vec(&("oath-shape/1", nodes)).expect("plain data"))
    }
}

/// Whether whoever made a value of type `ty` can be handed a function through it.
fn receives_function(env: &Env, ty: &Ty) -> bool {
    match ty {
        Ty::Fun(from, to) => env.reaches_arrow(from) || receives_function(env, to),
        Ty::Record(_) => ty.children().any(|field| receives_function(env, field)),
        _ => env.reaches_arrow(ty),
    }
}

fn declared<'a>(ty: &'a Ty, capabilities: &mut BTreeSet<&'a str>) {
    if let Ty::Record(fields) = ty {
        let functions = fields.iter().filter(|(_, ty)| matches!(ty, Ty::Fun(..)));
        capabilities.extend(functions.map(|(name, _)| name.as_str()));
    }
    ty.children().for_each(|ty| declared(ty, capabilities));
}
