//! Puts the page together: its markup, style and script, and the data as inert JSON.
//!
//! Only the index is parsed when the page opens. Explanations are parsed a block at a time.

use std::collections::HashMap;

use oath_check::render::html_rules;
use oath_syntax::{as_typed, layout};
use oath_workspace::{
    Program,
    explaining::{Attempt, Why, inputs_text},
    last_run::LastRun,
    operations::overview::Overview,
    proving::RowVerdict,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::graph;

const BLOCK: usize = 100;
/// The columns that fit beside the table in a common window.
const WIDTH: usize = 76;
const LONGEST_CELL: usize = 48;
const SCRIPTS: [&str; 7] = [
    include_str!("page/data.js"),
    include_str!("page/pictures.js"),
    include_str!("page/story.js"),
    include_str!("page/detail.js"),
    include_str!("page/table.js"),
    include_str!("page/assumptions.js"),
    include_str!("page/main.js"),
];

pub fn render(Overview { program, explained, rulings, assumptions, run }: &Overview) -> String {
    let properties = &explained.properties;
    let mut page = include_str!("page/head.html").to_owned();
    page.extend(["<style>\n", include_str!("page/style.css"), "</style>\n"]);
    let rules = if rulings.is_empty() { String::new() } else { html_rules(rulings) };
    page.push_str(&include_str!("page/body.html").replace("<!--rules-->", &rules));
    let index = json!({
        "solver": explained.solver.version,
        "block": BLOCK,
        "rows": Vec::from_iter(properties.iter().map(summary)),
        "nodes": graph::nodes(properties),
        "run": {
            "command": run.command,
            "ended": run.ended,
            "length": run.length,
            "turns": turns(program, properties, run),
        },
    });
    embed(&mut page, "index", &index);
    embed(&mut page, "assumptions", assumptions);
    let mut lines = Lines::default();
    for (number, block) in properties.chunks(BLOCK).enumerate() {
        let mut rows = json!(block);
        lay_out("", &mut rows);
        embed(&mut page, &format!("why-{number}"), &rows);
        let transcripts = block.iter().map(|why| {
            Vec::from_iter(why.attempts.iter().map(|attempt| lines.transcript(attempt)))
        });
        embed(&mut page, &format!("transcripts-{number}"), &Vec::from_iter(transcripts));
    }
    embed(&mut page, "lines", &lines.texts);
    page.push_str("<script>\n'use strict';\n");
    page.extend(SCRIPTS);
    page + "</script>\n</body>\n</html>\n"
}

/// With no `<` left in it, no name can end the element or open a comment.
fn embed(page: &mut String, id: &str, data: &impl Serialize) {
    let json = serde_json::to_string(data).expect("string keys").replace('<', "\\u003c");
    page.extend(["<script type=\"application/json\" id=\"", id, "\">", &json, "</script>\n"]);
}

/// Gives the terms and the values in `data`, which is the member `name`, the form that text has.
fn lay_out(name: &str, data: &mut Value) {
    match data {
        Value::Array(items) => items.iter_mut().for_each(|item| lay_out(name, item)),
        Value::Object(members) => members.iter_mut().for_each(|(name, it)| lay_out(name, it)),
        Value::String(text) => match name {
            "value" | "start" | "event" => *text = laid_out(&as_typed(text)),
            "says" | "lemma" | "when" | "know" | "need" | "facts" => *text = laid_out(text),
            _ => {}
        },
        _ => {}
    }
}

fn laid_out(term: &str) -> String {
    let is_long = term.len() > WIDTH;
    is_long.then(|| layout(term, WIDTH).ok()).flatten().unwrap_or_else(|| term.to_owned())
}

fn summary(why: &Why) -> Value {
    let (verdict, how) = match &why.row.verdict {
        RowVerdict::Proven { .. } if why.row.vacuous => {
            ("vacuous", "no input passes its guard".into())
        }
        RowVerdict::Proven { method, .. } => ("proven", method.clone()),
        RowVerdict::Refuted { inputs, .. } => ("refuted", inputs_text(inputs)),
        RowVerdict::NoVerdict { .. } => ("no-verdict", String::new()),
    };
    let how = match how.char_indices().nth(LONGEST_CELL) {
        Some((cut, _)) => format!("{}…", &how[..cut]),
        None => how,
    };
    let hash = &why.row.hash[..12];
    json!({"hash": hash, "verdict": verdict, "kind": why.diagnosis.kind, "how": how, "file": why.row.file})
}

/// Each is a lane, a start, a length, and a row; or a name, for a property that has been replaced.
fn turns(program: &Program, properties: &[Why], run: &LastRun) -> Vec<Value> {
    let rows: HashMap<_, _> =
        properties.iter().map(|why| (&*why.row.hash, why.row.name())).zip(0..).collect();
    let turns = run.turns.iter().filter_map(|turn| {
        let naming = program.naming(turn.hash.parse().ok()?);
        let name = format!("{}.{}", naming.name, naming.prop_name(turn.index));
        let row: Option<&usize> = rows.get(&(&*turn.hash, name.clone()));
        Some(json!([turn.lane, turn.start, turn.length, row.map_or(json!(name), |row| json!(row))]))
    });
    turns.collect()
}

/// Transcripts repeat the same declarations and axioms, so each distinct line is stored once.
#[derive(Default)]
struct Lines<'a> {
    texts: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Lines<'a> {
    /// The lines of the script, and those of the reply.
    fn transcript(&mut self, attempt: &'a Attempt) -> [Vec<usize>; 2] {
        [&*attempt.script, attempt.reply.as_deref().unwrap_or_default()]
            .map(|text| text.lines().map(|line| self.number(line)).collect())
    }

    fn number(&mut self, line: &'a str) -> usize {
        *self.numbers.entry(line).or_insert_with(|| {
            self.texts.push(line);
            self.texts.len() - 1
        })
    }
}
