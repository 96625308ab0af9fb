//! Decides whose turn is next: the lowest stage first, and never before a dependency's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;

pub struct Queue<'a> {
    graph: &'a Graph,
    stages: usize,
    dependents: Vec<Vec<usize>>,
    /// The longest chain of definitions that wait on each, which is why it goes early.
    height: Vec<usize>,
    /// How many stages each definition has finished.
    finished: Vec<usize>,
    /// Whether its next turn is queued or running.
    issued: Vec<bool>,
    ready: BinaryHeap<(Reverse<usize>, usize, Reverse<usize>)>,
}

impl<'a> Queue<'a> {
    pub fn new(graph: &'a Graph, stages: usize) -> Self {
        let count = graph.hashes.len();
        let (mut dependents, mut height) = (vec![Vec::new(); count], vec![0; count]);
        for node in (0..count).rev() {
            for &dependency in &graph.dependencies[node] {
                dependents[dependency].push(node);
                height[dependency] = height[dependency].max(height[node] + 1);
            }
        }
        let (finished, issued) = (vec![0; count], vec![false; count]);
        let mut queue =
            Self { graph, stages, dependents, height, finished, issued, ready: BinaryHeap::new() };
        (0..count).for_each(|node| queue.offer(node));
        queue
    }

    /// A definition and the stage of its turn.
    pub fn pop(&mut self) -> Option<(usize, usize)> {
        self.ready.pop().map(|(Reverse(stage), _, Reverse(node))| (node, stage))
    }

    pub fn done(&mut self, node: usize) {
        self.finished[node] += 1;
        self.issued[node] = false;
        self.offer(node);
        (0..self.dependents[node].len()).for_each(|at| self.offer(self.dependents[node][at]));
    }

    fn offer(&mut self, node: usize) {
        let stage = self.finished[node];
        let is_ahead = |dependency: &usize| self.finished[*dependency] > stage;
        if !self.issued[node]
            && stage < self.stages
            && self.graph.dependencies[node].iter().all(is_ahead)
        {
            self.issued[node] = true;
            self.ready.push((Reverse(stage), self.height[node], Reverse(node)));
        }
    }
}
