//! Decides whose turn is next: the lowest round first, and never before those that it may see.
//!
//! A definition has a turn only if an open target waits for it, directly or not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Run;
use super::log::{TurnId, TurnLog};
use crate::PropertyId;

pub struct Queue<'a> {
    run: &'a Run<'a>,
    rounds: usize,
    /// The definitions that wait for each one's next turn.
    waiting: Vec<Vec<usize>>,
    /// The longest chain of definitions that depend on each, which is why it goes early.
    height: Vec<usize>,
    /// How many rounds each definition has finished, and how many are wanted of it.
    finished: Vec<usize>,
    wanted: Vec<usize>,
    /// Whether its next turn is waiting, queued or running.
    issued: Vec<bool>,
    /// How many turns of others it still waits for.
    missing: Vec<usize>,
    ready: BinaryHeap<(Reverse<usize>, usize, Reverse<usize>)>,
    log: Option<&'a TurnLog>,
    /// For the log: the turn that ended last, and what each definition's next turn has waited for.
    last_done: Option<TurnId>,
    after: FxHashMap<usize, Vec<TurnId>>,
}

impl<'a> Queue<'a> {
    pub(super) fn new(run: &'a Run<'a>, most_rounds: usize, log: Option<&'a TurnLog>) -> Self {
        let count = run.graph.hashes.len();
        let mut height = vec![0; count];
        for node in (0..count).rev() {
            for &dependency in &run.graph.dependencies[node] {
                height[dependency] = height[dependency].max(height[node] + 1);
            }
        }
        let (finished, wanted, missing) = (vec![0; count], vec![0; count], vec![0; count]);
        let (waiting, issued) = (vec![Vec::new(); count], vec![false; count]);
        let mut queue = Self {
            run,
            rounds: run.rounds.len().min(most_rounds),
            waiting,
            height,
            finished,
            wanted,
            issued,
            missing,
            ready: BinaryHeap::new(),
            log,
            last_done: None,
            after: FxHashMap::default(),
        };
        (0..count).for_each(|node| queue.carry_on(node));
        queue
    }

    /// A definition and the round of its turn.
    pub fn pop(&mut self) -> Option<TurnId> {
        let (Reverse(round), _, Reverse(node)) = self.ready.pop()?;
        if let Some((log, after)) = self.log.zip(self.after.remove(&node)) {
            log.begin((node, round), after);
        }
        Some((node, round))
    }

    pub fn done(&mut self, node: usize) {
        self.last_done = Some((node, self.finished[node]));
        self.finished[node] += 1;
        self.issued[node] = false;
        for other in std::mem::take(&mut self.waiting[node]) {
            self.missing[other] -= 1;
            if self.missing[other] == 0 {
                self.issued[other] = false;
                self.want(other, 0);
            }
        }
        self.carry_on(node);
    }

    /// Asks for another round of a definition while one of its targets is open.
    fn carry_on(&mut self, node: usize) {
        let definition = self.run.graph.hashes[node];
        let is_open = |(index, property): (usize, &super::Property)| {
            !property.settled && self.run.targets.contains(&PropertyId { definition, index })
        };
        let has_open = self.run.properties(node).iter().enumerate().any(is_open);
        self.want(node, if has_open { (self.finished[node] + 1).min(self.rounds) } else { 0 });
    }

    fn want(&mut self, node: usize, rounds: usize) {
        let (graph, mut pending) = (&self.run.graph, vec![(node, rounds)]);
        while let Some((node, rounds)) = pending.pop() {
            let round = self.finished[node];
            self.wanted[node] = self.wanted[node].max(rounds);
            if self.issued[node] || round >= self.wanted[node] {
                continue;
            }
            self.issued[node] = true;
            let is_searching = round > 0 && !self.run.is_settled(node);
            let lenders =
                if is_searching { graph.lenders(self.run.prover.world.env, node) } else { &[] };
            let needs = graph.dependencies[node]
                .iter()
                .map(|other| (*other, round + 1))
                .chain(lenders.iter().map(|other| (*other, round)));
            for (other, rounds) in
                needs.clone().filter(|(other, rounds)| self.finished[*other] < *rounds)
            {
                self.waiting[other].push(node);
                self.missing[node] += 1;
                pending.push((other, rounds));
            }
            if self.missing[node] == 0 {
                self.ready.push((Reverse(round), self.height[node], Reverse(node)));
                if self.log.is_some() {
                    let needs = needs.chain([(node, round)]);
                    let turns =
                        needs.filter_map(|(other, rounds)| Some((other, rounds.checked_sub(1)?)));
                    self.after.insert(node, turns.chain(self.last_done).collect());
                }
            }
        }
    }
}
