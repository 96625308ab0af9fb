//! Keeps, lists and clears the lemmas that a property's search is pointed at.

use oath_prover::PropertyId;
use oath_store::notes::{Book, Hints};
use oath_syntax::{Naming, Property, outside};
use oath_testing::{Outcome, Run};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    hints,
    job::Job,
    program::Program,
    proving::Input,
    target::Target,
};

/// With a lemma it keeps that, with `clear` it removes hints, and otherwise it lists them.
#[derive(Clone, Debug)]
pub struct Request {
    pub name: Option<String>,
    pub property: Option<String>,
    pub lemma: Option<String>,
    pub clear: bool,
}

#[derive(Debug, Serialize)]
pub struct Hinted {
    format: &'static str,
    pub action: Action,
    pub hints: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Listed,
    Kept,
    Cleared,
    Refused,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub definition: String,
    pub property: String,
    pub lemma: String,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

pub fn hint(job: &Job, request: &Request) -> Result<Hinted> {
    let codebase = &Codebase::current(job)?;
    codebase.require_store()?;
    let (action, hints) = match (&request.name, &request.property, &request.lemma) {
        (Some(name), Some(property), Some(lemma)) => keep(codebase, name, property, lemma)?,
        (Some(name), property, _) if request.clear => clear(codebase, name, property.as_deref())?,
        (name, property, _) => (
            Action::Listed,
            list(codebase, hints::with_locked(codebase)?, name.as_deref(), property.as_deref())?,
        ),
    };
    Ok(Hinted { format: "oath-hint/1", action, hints })
}

/// The name is looked up alone, since `NAME.PROPERTY` could be another function's name.
fn target<'a>(codebase: &'a Codebase, name: &str, property: &str) -> Result<Target<'a>> {
    let (definition, func, naming) = codebase.specified(name)?;
    let names = (0..func.props.len()).map(|index| naming.prop_name(index));
    let index = names.clone().position(|known| known == property);
    let index = index.ok_or_else(|| Error::unknown("property", property, names))?;
    Ok(Target { id: PropertyId { definition, index }, naming })
}

fn spell(program: &Program, naming: &Naming, lemma: &Property) -> String {
    program.printer().named(naming).property(lemma)
}

fn keep(codebase: &Codebase, name: &str, property: &str, text: &str) -> Result<(Action, Vec<Row>)> {
    let (program, target) = (&codebase.program, target(codebase, name, property)?);
    let meaning = |lemma: &Property| {
        (lemma.prop.binders.clone(), outside(&lemma.prop.body, target.id.definition))
    };
    let mut rows = Vec::new();
    for mut lemma in hints::lemmas(codebase, target, text)? {
        lemma.prop.body = meaning(&lemma).1;
        let text = spell(program, target.naming, &lemma);
        if !hints::read(program, target.naming, &text)
            .is_ok_and(|read| meaning(&read) == meaning(&lemma))
        {
            let name = &lemma.name;
            return Err(Error::Refused(format!(
                "`{name}` is about a definition that has since been replaced; put its source again"
            )));
        }
        let (definition, property) = (name.to_owned(), property.to_owned());
        let problem = falsehood(program, target.id, &lemma);
        rows.push(Row { definition, property, lemma: text, problem });
    }
    if rows.iter().any(|row| row.problem.is_some()) {
        rows.retain(|row| row.problem.is_some());
        return Ok((Action::Refused, rows));
    }
    let mut transaction = codebase.store.begin()?;
    let mut own: Hints = transaction.notes(Book::Hints)?.records.remove(name).unwrap_or_default();
    let texts = own.entry(property.to_owned()).or_default();
    for row in &rows {
        if !texts.contains(&row.lemma) {
            texts.push(row.lemma.clone());
        }
    }
    transaction.note(Book::Hints, name, &own);
    transaction.commit()?;
    Ok((Action::Kept, rows))
}

fn falsehood(program: &Program, target: PropertyId, lemma: &Property) -> Option<String> {
    let tested = Run::standard(target.definition).test(&program.env, target.index, &lemma.prop);
    let Outcome::Falsified(values) = tested.outcome else { return None };
    let values = program.printer().inputs(lemma, &values);
    let input = |(name, value): (&String, _)| Input { name: name.clone(), value };
    let inputs: Vec<_> = lemma.binder_names.iter().zip(values).map(input).collect();
    Some(crate::explaining::false_on(&inputs))
}

fn list(
    codebase: &Codebase,
    kept: hints::Kept,
    name: Option<&str>,
    property: Option<&str>,
) -> Result<Vec<Row>> {
    let program = &codebase.program;
    let mut rows = Vec::new();
    let is_wanted = |definition: &str, own: &str| {
        name.is_none_or(|name| name == definition) && property.is_none_or(|name| name == own)
    };
    for (definition, own) in &kept {
        for (property, texts) in own.iter().filter(|(own, _)| is_wanted(definition, own)) {
            for text in texts {
                let read = target(codebase, definition, property)
                    .and_then(|target| hints::read(program, target.naming, text));
                let problem = read.err().map(|error| match error {
                    Error::Source(errors) => errors.first().message.clone(),
                    other => other.to_string(),
                });
                let (definition, property) = (definition.clone(), property.clone());
                rows.push(Row { definition, property, lemma: text.clone(), problem });
            }
        }
    }
    for (definition, naming) in program.names.iter() {
        let indices = 0..program.props(definition).len();
        for index in indices.filter(|index| is_wanted(&naming.name, &naming.prop_name(*index))) {
            for lemma in hints::inherited(codebase, PropertyId { definition, index }) {
                rows.push(Row {
                    definition: naming.name.clone(),
                    property: naming.prop_name(index),
                    lemma: spell(program, naming, &lemma),
                    problem: None,
                });
            }
        }
    }
    // The hints of a property that is gone can still be listed and cleared.
    match (name, property) {
        (Some(name), Some(property)) if rows.is_empty() => drop(target(codebase, name, property)?),
        (Some(name), None) if rows.is_empty() => drop(codebase.function(name)?),
        _ => {}
    }
    rows.sort_by(|a, b| (&a.definition, &a.property).cmp(&(&b.definition, &b.property)));
    Ok(rows)
}

fn clear(codebase: &Codebase, name: &str, property: Option<&str>) -> Result<(Action, Vec<Row>)> {
    // Only an edit of the lock removes a hint from it.
    let rows = list(codebase, hints::kept(&codebase.store)?, Some(name), property)?;
    let is_spared = |own: &str| property.is_some_and(|property| property != own);
    let mut transaction = codebase.store.begin()?;
    if let Some(mut own) = transaction.notes::<Hints>(Book::Hints)?.records.remove(name) {
        own.retain(|own, _| is_spared(own));
        transaction.note(Book::Hints, name, &own);
    }
    if let Some((hash, naming)) = codebase.program.names.get(name) {
        let is_spared = |index: usize| is_spared(&naming.prop_name(index));
        transaction.meta(hash)?.hints.retain(|index, _| index.parse().is_ok_and(is_spared));
    }
    transaction.commit()?;
    Ok((Action::Cleared, rows))
}
