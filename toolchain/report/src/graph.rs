//! Joins the proofs of all properties into one graph of what rests on what.

use std::collections::HashMap;

use oath_workspace::explaining::{Origin, Statement, Why};
use serde::Serialize;

/// The first nodes are the properties, in order. The lemmas that are no property follow.
#[derive(Serialize)]
pub struct Node<'a> {
    name: &'a str,
    /// The property whose explanation shows it.
    row: usize,
    uses: Vec<usize>,
}

pub fn nodes(properties: &[Why]) -> Vec<Node<'_>> {
    let (mut nodes, mut numbers) = (Vec::new(), HashMap::new());
    for (row, why) in properties.iter().enumerate() {
        numbers.insert(identity(&why.statements[0], row), row);
        nodes.push(Node { name: &why.statements[0].name, row, uses: Vec::new() });
    }
    for (row, why) in properties.iter().enumerate() {
        for statement in &why.statements {
            let Some(proof) = &statement.proof else { continue };
            let mut number = |statement| {
                *numbers.entry(identity(statement, row)).or_insert_with(|| {
                    nodes.push(Node { name: label(statement), row, uses: Vec::new() });
                    nodes.len() - 1
                })
            };
            let user = number(statement);
            let uses = proof.uses.iter().map(|at| number(&why.statements[*at])).collect();
            nodes[user].uses = uses;
        }
    }
    nodes
}

/// A discovered lemma's name is only a number within one explanation, so its text stands for it.
fn label(statement: &Statement) -> &str {
    let text = statement.says.as_ref().filter(|_| statement.origin == Origin::Discovered);
    let body = text.and_then(|text| text.split_once(")] ")?.1.strip_suffix(')'));
    body.unwrap_or(&statement.name)
}

fn identity(statement: &Statement, row: usize) -> (&str, Option<&str>, Option<usize>) {
    let text = statement.says.as_deref().and_then(|text| Some(&text[text.find('[')?..]));
    match (statement.origin, text) {
        (Origin::Property | Origin::Totality, _) => {
            (&statement.name, statement.hash.as_deref(), None)
        }
        (_, Some(text)) => (text, None, None),
        (_, None) => (&statement.name, None, Some(row)),
    }
}
