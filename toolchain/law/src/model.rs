//! The graph that the rules are judged on, for people and drawing tools.

use oath_check::render::visible;
use serde::Serialize;

use crate::{Law, Zone};

/// The whole graph.
#[derive(Debug, Serialize)]
pub struct Model {
    format: &'static str,
    shape: String,
    nodes: Vec<Node>,
}

#[derive(Debug, Serialize)]
struct Node {
    name: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    zone: Option<Zone>,
    groups: Vec<String>,
    calls: Vec<String>,
    recursive: bool,
    /// A function calls a function value, or a capability is given one of unknown origin.
    indirect: bool,
    #[serde(skip)]
    edges: Vec<usize>,
}

impl Law<'_> {
    /// The graph, with zones and groups.
    pub fn model(&self) -> Model {
        let graph = &self.graph;
        let node = |(node, edges): (usize, &Vec<usize>)| Node {
            name: graph.name(node),
            kind: if graph.is_function(node) { "function" } else { "capability" },
            zone: self.zones.get(node).copied(),
            groups: self.groups.of(node).map(str::to_owned).collect(),
            calls: edges.iter().map(|callee| graph.name(*callee)).collect(),
            recursive: graph.functions.get(node).is_some_and(|(_, def)| def.calls.recursive),
            indirect: graph.is_indirect(node) || graph.is_opaque(node),
            edges: edges.clone(),
        };
        let nodes = graph.edges.iter().enumerate().map(node).collect();
        Model { format: "oath-graph/1", shape: graph.shape().to_string(), nodes }
    }
}

impl Node {
    fn label(&self) -> String {
        let zone = self.zone.filter(|zone| *zone > Zone::Draft).map(|zone| format!(" ({zone})"));
        visible(&self.name) + &zone.unwrap_or_default()
    }
}

impl Model {
    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.nodes.iter().enumerate().flat_map(|(from, node)| {
            node.edges
                .iter()
                .copied()
                .chain(node.recursive.then_some(from))
                .map(move |to| (from, to))
        })
    }

    /// For Graphviz.
    pub fn dot(&self) -> String {
        let mut out = format!("// shape {}\ndigraph oath {{\n  rankdir=LR\n", self.shape);
        for (index, node) in self.nodes.iter().enumerate() {
            let label =
                node.label().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            let shape = if node.zone.is_some() { "box" } else { "ellipse" };
            let style = if node.indirect { ", style=dashed" } else { "" };
            out += &format!("  n{index} [label=\"{label}\", shape={shape}{style}]\n");
        }
        out.extend(self.edges().map(|(from, to)| format!("  n{from} -> n{to}\n")));
        out + "}\n"
    }

    /// For Markdown pages.
    pub fn mermaid(&self) -> String {
        let mut out = format!("%% shape {}\nflowchart LR\n", self.shape);
        let escape = |c: char| match c.is_alphanumeric() || " -/()".contains(c) {
            true => c.to_string(),
            false => format!("#{};", u32::from(c)),
        };
        for (index, node) in self.nodes.iter().enumerate() {
            let label: String = node.label().chars().map(escape).collect();
            let (open, close) = if node.zone.is_some() { ("[", "]") } else { ("([", "])") };
            out += &format!("  n{index}{open}\"{label}\"{close}\n");
            out.extend(node.indirect.then(|| format!("  style n{index} stroke-dasharray: 4\n")));
        }
        out.extend(self.edges().map(|(from, to)| format!("  n{from} --> n{to}\n")));
        out
    }
}
