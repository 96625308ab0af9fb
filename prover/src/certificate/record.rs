//! The record of a certificate, `oath-plan/2`. One that does not read or check is simply unused.

use oath_kernel::lang::Hash;
use oath_kernel::logic::{Expr, Op};
use oath_kernel::proof::{Arithmetic, Certificate, Claim, Instance, Order, Rule, Source};
use oath_lemmas::invent::Inventions;
use oath_lemmas::terms::{owner, without_safety};
use serde::{Deserialize, Serialize};

use super::Certified;
use super::table::{Reader, Table, Writer, outline};
use crate::Record;

pub const FORMAT: &str = "oath-plan/2";

/// One theorem. Its texts are terms, as [`table`](super::table) spells them.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    format: String,
    /// For a property, the round of the run that proved it, after which other searches see it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<usize>,
    /// For a property, its [`shape`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
    /// The strategy that found it. With those of its lemmas, this is the path to try after an edit.
    pub by: String,
    variables: Vec<usize>,
    claim: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    order: Option<StoredOrder>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inline: Vec<usize>,
    /// The keys of the lemmas' records.
    pub lemmas: Vec<String>,
    proof: StoredRule,
    pub table: Table,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredOrder {
    Structural(Vec<usize>),
    Measure(String),
    Recursion(usize, String),
}

/// An instance is its source, a colon and its arguments.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredRule {
    Split(String, Vec<StoredRule>),
    Cut(String, Box<[StoredRule; 2]>),
    Leaf(Vec<String>),
    Exact(Vec<String>),
}

/// A short hash of a claim that ignores the bodies of its functions, and so survives edits to them.
pub fn shape(claim: &Claim) -> String {
    let word = |term: &Expr| match term.op() {
        Op::Call(fun) | Op::Lambda(fun) => outline(owner(*fun)),
        Op::Var(index, _) => format!("x{index}"),
        Op::Ctor(_, ctor) => format!("c{ctor}"),
        op => format!("{op:?}"),
    };
    let text: String = without_safety(claim.body()).subterms().into_iter().map(word).collect();
    hex::encode(&Hash::of(text.as_bytes()).0[..4])
}

impl Certified {
    /// The key of its record.
    pub fn key(&self, inventions: &Inventions) -> Hash {
        *self.key.get_or_init(|| Hash::of(self.value(inventions, None).to_string().as_bytes()))
    }

    /// Its record. `round` is for a property.
    pub fn record(&self, inventions: &Inventions, round: Option<usize>) -> Record {
        Record { key: self.key(inventions).to_string(), value: self.value(inventions, round) }
    }

    /// It and its lemmas, lemmas first, as far as `is_new` accepts their keys.
    pub fn unrecorded(
        &self,
        inventions: &Inventions,
        is_new: &mut dyn FnMut(Hash) -> bool,
    ) -> Vec<&Self> {
        if !is_new(self.key(inventions)) {
            return Vec::new();
        }
        self.lemmas
            .iter()
            .flat_map(|lemma| lemma.unrecorded(inventions, is_new))
            .collect::<Vec<_>>()
            .into_iter()
            .chain([self])
            .collect()
    }

    fn value(&self, inventions: &Inventions, round: Option<usize>) -> serde_json::Value {
        serde_json::to_value(self.stored(inventions, round)).expect("a record is plain data")
    }

    /// What its record holds.
    pub fn stored(&self, inventions: &Inventions, round: Option<usize>) -> Stored {
        let mut writer = Writer::new(inventions);
        Stored {
            format: FORMAT.into(),
            round,
            shape: round.map(|_| shape(&self.claim)),
            by: self.strategy.clone(),
            variables: writer.sorts(self.claim.variables()),
            claim: writer.terms(std::slice::from_ref(self.claim.body())),
            order: self.certificate.order.as_ref().map(|order| match order {
                Order::Structural(positions) => StoredOrder::Structural(positions.clone()),
                Order::Measure(terms) => StoredOrder::Measure(writer.terms(terms)),
                Order::Recursion(fun, args) => {
                    StoredOrder::Recursion(writer.function(*fun), writer.terms(args))
                }
            }),
            inline: self.certificate.inline.iter().map(|fun| writer.function(*fun)).collect(),
            lemmas: self.lemmas.iter().map(|lemma| lemma.key(inventions).to_string()).collect(),
            proof: write_rule(&self.certificate.root, &mut writer),
            table: writer.finish(),
        }
    }
}

fn write_rule(rule: &Rule, writer: &mut Writer) -> StoredRule {
    let mut term = |term: &Expr| writer.terms(std::slice::from_ref(term));
    match rule {
        Rule::Split(value, arms) => {
            StoredRule::Split(term(value), arms.iter().map(|arm| write_rule(arm, writer)).collect())
        }
        Rule::Cut(formula, both) => StoredRule::Cut(
            term(formula),
            Box::new(both.each_ref().map(|part| write_rule(part, writer))),
        ),
        Rule::Leaf(arithmetic, instances) => {
            let all = instances.iter().map(|instance| write_instance(instance, writer)).collect();
            if *arithmetic == Arithmetic::Exact {
                StoredRule::Exact(all)
            } else {
                StoredRule::Leaf(all)
            }
        }
    }
}

fn write_instance(Instance { source, args }: &Instance, writer: &mut Writer) -> String {
    let source = match source {
        Source::Lemma(at) => format!("lemma {at}"),
        Source::Hypothesis => "hypothesis".into(),
        Source::Equation(fun) => format!("def {}", writer.function(*fun)),
        Source::Fact(fun) => format!("fact {}", writer.function(*fun)),
        Source::Evaluation => "value".into(),
        Source::Always => "always".into(),
    };
    format!("{source}: {}", writer.terms(args))
}

impl Stored {
    /// What it claims, and the order of its induction. These come first in the reader.
    pub fn statement(&self, reader: &mut Reader) -> Option<(Claim, Option<Order>)> {
        let claim = Claim::new(reader.sorts(&self.variables)?, reader.term(&self.claim)?)?;
        let order = match &self.order {
            None => None,
            Some(StoredOrder::Structural(positions)) => Some(Order::Structural(positions.clone())),
            Some(StoredOrder::Measure(terms)) => Some(Order::Measure(reader.terms(terms)?)),
            Some(StoredOrder::Recursion(fun, args)) => {
                Some(Order::Recursion(reader.function(*fun)?, reader.terms(args)?))
            }
        };
        Some((claim, order))
    }

    /// The claim and its certificate, given what the lemmas say.
    pub fn decode(&self, mut reader: Reader, lemmas: Vec<Claim>) -> Option<(Claim, Certificate)> {
        let (claim, order) = self.statement(&mut reader)?;
        let inline = self.inline.iter().map(|at| reader.function(*at)).collect::<Option<_>>()?;
        Some((
            claim,
            Certificate { lemmas, order, inline, root: read_rule(&self.proof, &mut reader)? },
        ))
    }
}

fn read_rule(rule: &StoredRule, reader: &mut Reader) -> Option<Rule> {
    let mut instances = |texts: &[String]| {
        texts.iter().map(|text| read_instance(text, reader)).collect::<Option<_>>()
    };
    Some(match rule {
        StoredRule::Leaf(texts) => Rule::Leaf(Arithmetic::Opaque, instances(texts)?),
        StoredRule::Exact(texts) => Rule::Leaf(Arithmetic::Exact, instances(texts)?),
        StoredRule::Split(term, arms) => Rule::Split(
            reader.term(term)?,
            arms.iter().map(|arm| read_rule(arm, reader)).collect::<Option<_>>()?,
        ),
        StoredRule::Cut(formula, both) => Rule::Cut(
            reader.term(formula)?,
            Box::new([read_rule(&both[0], reader)?, read_rule(&both[1], reader)?]),
        ),
    })
}

fn read_instance(text: &str, reader: &mut Reader) -> Option<Instance> {
    let (source, args) = text.split_once(": ")?;
    let (kind, number) = source.split_once(' ').unwrap_or((source, ""));
    let source = match (kind, number.parse().ok()) {
        ("lemma", Some(at)) => Source::Lemma(at),
        ("def", Some(at)) => Source::Equation(reader.function(at)?),
        ("fact", Some(at)) => Source::Fact(reader.function(at)?),
        ("hypothesis", None) => Source::Hypothesis,
        ("value", None) => Source::Evaluation,
        ("always", None) => Source::Always,
        _ => return None,
    };
    Some(Instance { source, args: reader.terms(args)? })
}
