//! The goal graph: statements, and the steps that reduce one to others.
//!
//! A statement is proven by *one* of its reductions, and a reduction needs *all* of its lemmas.
//! Statements are in canonical form, so one that is met twice is one node.

mod report;

use std::rc::Rc;
use std::sync::Arc;

use oath_kernel::logic::Expr;
use oath_kernel::proof::{Claim, Rule};
use oath_lemmas::tuning::TUNING;
use rustc_hash::{FxHashMap, FxHashSet};

pub use report::{
    Assumed, Cause, Ground, Induction, OpenCase, Pursuit, Report, Stuck, Taken, Tried,
};

use crate::certificate::Certified;
use crate::instantiate::Law;
use crate::strategy::Step;

/// A node's position. It is also its number as a lemma, until a certificate is put together.
pub type NodeId = usize;

pub struct Node {
    pub claim: Claim,
    /// The call that it was guessed as a contract of.
    pub subject: Option<Expr>,
    pub status: Status,
    /// The steps not yet taken, once the strategies have been asked.
    pub agenda: Option<Vec<Step>>,
    pub reductions: Vec<Reduction>,
    /// How many of its steps have been taken.
    pub tries: u32,
    /// Whether an induction with guesses has failed on it.
    pub has_resisted: bool,
    /// Whether the solver has been asked for a counterexample.
    pub is_challenged: bool,
    /// The guesses that have turned out to say no more than it does.
    pub restatements: Vec<NodeId>,
    /// Its laws, once it has been offered as a lemma.
    pub laws: Option<Vec<Rc<Law>>>,
}

pub enum Status {
    Open,
    Proven(Arc<Certified>),
    /// A test found it false.
    False,
}

/// A step whose cases have all closed, given some statements that may still be open.
pub struct Reduction {
    pub step: Step,
    pub rule: Rule,
    pub needs: Vec<NodeId>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    ids: FxHashMap<Claim, NodeId>,
}

/// A node with a step to take, and the cost of reaching and taking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    pub cost: u32,
    pub node: NodeId,
    /// Whether no statement that must be proven along with it has resisted.
    pub is_promising: bool,
}

/// What can still be done for a node.
#[derive(Clone, Copy)]
enum Outlook {
    /// It waits for nothing but statements that wait for it.
    Waiting,
    Work(Task),
    Hopeless,
}

impl Graph {
    pub fn find(&self, claim: &Claim) -> Option<NodeId> {
        self.ids.get(claim).copied()
    }

    /// The node for `claim`, new or not.
    pub fn node(&mut self, claim: &Claim, subject: Option<Expr>) -> NodeId {
        *self.ids.entry(claim.clone()).or_insert_with(|| {
            let (claim, status) = (claim.clone(), Status::Open);
            self.nodes.push(Node {
                claim,
                subject,
                status,
                agenda: None,
                reductions: Vec::new(),
                tries: 0,
                has_resisted: false,
                is_challenged: false,
                restatements: Vec::new(),
                laws: None,
            });
            self.nodes.len() - 1
        })
    }

    pub fn proof(&self, id: NodeId) -> Option<&Arc<Certified>> {
        if let Status::Proven(proof) = &self.nodes[id].status { Some(proof) } else { None }
    }

    pub fn is_open(&self, id: NodeId) -> bool {
        matches!(self.nodes[id].status, Status::Open)
    }

    /// The cheapest step that could help `root`.
    pub fn next(&self, root: NodeId) -> Option<Task> {
        if let Outlook::Work(task) = self.outlook(root, &mut FxHashMap::default()) {
            Some(task)
        } else {
            None
        }
    }

    fn outlook(&self, id: NodeId, seen: &mut FxHashMap<NodeId, Outlook>) -> Outlook {
        let node = &self.nodes[id];
        match (&node.status, seen.get(&id)) {
            (Status::Proven(_), _) => return Outlook::Waiting,
            (Status::False, _) => return Outlook::Hopeless,
            (_, Some(known)) => return *known,
            _ => seen.insert(id, Outlook::Waiting),
        };
        let own = node
            .agenda
            .as_ref()
            .map_or(Some(0), |agenda| agenda.iter().map(|step| step.cost).min());
        // A reduction in hand is worth more than another try at one.
        let detour = TUNING.detour_cost * node.reductions.len() as u32;
        let mut best = own.map_or(Outlook::Hopeless, |cost| {
            Outlook::Work(Task { cost: cost + detour, node: id, is_promising: !node.has_resisted })
        });
        for reduction in &node.reductions {
            let outlooks: Vec<Outlook> =
                reduction.needs.iter().map(|need| self.outlook(*need, seen)).collect();
            if outlooks.iter().any(|outlook| matches!(outlook, Outlook::Hopeless)) {
                continue;
            }
            let tasks = outlooks.iter().filter_map(|outlook| {
                if let Outlook::Work(task) = outlook { Some(*task) } else { None }
            });
            let is_promising = tasks.clone().all(|task| task.is_promising);
            // All must be proven, so the dearest sets the cost. The cheapest goes first.
            let (Some(first), Some(dearest)) =
                (tasks.clone().min_by_key(|task| task.cost), tasks.map(|task| task.cost).max())
            else {
                best = Outlook::Waiting;
                break;
            };
            let cost = dearest + TUNING.depth_cost + reduction.step.cost / 2;
            let lead = |is_promising: bool| TUNING.promise_cost * u32::from(is_promising);
            let is_beaten = |task: Task| {
                task.cost + lead(is_promising) < cost + lead(task.is_promising && task.node != id)
            };
            if !matches!(best, Outlook::Work(task) if is_beaten(task)) {
                best = Outlook::Work(Task { cost, node: first.node, is_promising });
            }
        }
        seen.insert(id, best);
        best
    }

    /// The open nodes that `id` waits for through any reduction, itself first.
    pub fn below(&self, id: NodeId) -> Vec<NodeId> {
        self.closure(id, |id| {
            self.nodes[id].reductions.iter().flat_map(|reduction| reduction.needs.clone()).collect()
        })
    }

    /// The open nodes that wait for `id`, itself first.
    pub fn above(&self, id: NodeId) -> Vec<NodeId> {
        let waits = |user: NodeId, id| {
            self.nodes[user].reductions.iter().any(|reduction| reduction.needs.contains(&id))
        };
        self.closure(id, |id| (0..self.nodes.len()).filter(|user| waits(*user, id)).collect())
    }

    fn closure(&self, id: NodeId, next: impl Fn(NodeId) -> Vec<NodeId>) -> Vec<NodeId> {
        let (mut found, mut at) = (vec![id], 0);
        while let Some(&id) = found.get(at) {
            for other in next(id) {
                if self.is_open(other) && !found.contains(&other) {
                    found.push(other);
                }
            }
            at += 1;
        }
        found
    }

    /// The smallest set of open nodes that need nothing but each other and what is proven, each with
    /// the reduction that says so. A set of one that needs nothing open is simply proven.
    pub fn ready(&self) -> Option<Vec<(NodeId, usize)>> {
        let is_reduced = |id: &NodeId| self.is_open(*id) && !self.nodes[*id].reductions.is_empty();
        let mut candidates: FxHashSet<NodeId> = (0..self.nodes.len()).filter(is_reduced).collect();
        let choice = |id: NodeId, candidates: &FxHashSet<NodeId>| {
            let reductions = self.nodes[id].reductions.iter().enumerate();
            let fitting = reductions.filter(|(_, reduction)| {
                reduction
                    .needs
                    .iter()
                    .all(|need| self.proof(*need).is_some() || candidates.contains(need))
            });
            fitting
                .min_by_key(|(_, reduction)| {
                    reduction.needs.iter().filter(|need| self.is_open(**need)).count()
                })
                .map(|(at, _)| at)
        };
        while let Some(&unready) = candidates.iter().find(|id| choice(**id, &candidates).is_none())
        {
            candidates.remove(&unready);
        }
        let chosen = |id: NodeId| choice(id, &candidates).expect("every candidate has one");
        let group =
            |id: NodeId| self.closure(id, |id| self.nodes[id].reductions[chosen(id)].needs.clone());
        let smallest = (0..self.nodes.len())
            .filter(|id| candidates.contains(id))
            .map(group)
            .min_by_key(Vec::len)?;
        Some(smallest.into_iter().map(|id| (id, chosen(id))).collect())
    }
}
