//! One verdict, with the author's names in place of hashes and positions.

use oath_kernel::lang::{FUEL, Hash, Term, eval};
use oath_prover::{Limit, Method, Origin, Outcome, Proof, PropertyId, Reason, StuckCase, Verdict};
use oath_syntax::{DeclaredType, Naming, Printer, witness_from_terms};
use serde::Serialize;

use super::{Remark, Selection};
use crate::program::{Program, binder_names};

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub definition: String,
    pub hash: String,
    pub property: String,
    /// Whether it is the claim of a stated lemma, and so no promise.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lemma: bool,
    /// Whether it is proven only because no input passes its guard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    /// What to type to ask for this property.
    #[serde(skip)]
    pub target: String,
    #[serde(flatten)]
    pub verdict: RowVerdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum RowVerdict {
    Proven {
        method: String,
        /// The properties that the proof uses directly, as `NAME.PROPERTY`.
        lemmas: Vec<String>,
        /// The prover's own lemmas that it uses directly, as `(prop ...)` forms.
        discovered: Vec<String>,
        /// Whether the second solver closed every goal too, if it was asked.
        #[serde(skip_serializing_if = "Option::is_none")]
        confirmed: Option<bool>,
    },
    Refuted {
        witness: Option<String>,
        inputs: Vec<Input>,
    },
    NoVerdict {
        reason: &'static str,
        detail: String,
        /// Inputs on which the property raises an error.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        inputs: Vec<Input>,
        #[serde(skip_serializing_if = "Option::is_none")]
        stuck: Option<Stuck>,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub name: String,
    pub value: String,
}

/// The case that stayed open.
#[derive(Clone, Debug, Serialize)]
pub struct Stuck {
    /// Each binder that was split, and its shape.
    pub case: Vec<Input>,
    pub know: Vec<String>,
    pub need: String,
    /// The step that fails, if the case is one of a written proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Remark>,
}

impl Row {
    pub fn new(program: &Program, naming: &Naming, outcome: &Outcome) -> Self {
        let (hash, index) = (outcome.property.definition, outcome.property.index);
        let speller = Speller::new(program, naming, outcome.property);
        let verdict = match &outcome.verdict {
            Verdict::Proven(proof) => speller.proven(proof),
            Verdict::Refuted(inputs) => RowVerdict::Refuted {
                witness: witness_from_terms(
                    &program.env,
                    &program.names,
                    &hash,
                    naming,
                    index,
                    inputs,
                ),
                inputs: speller.inputs(inputs),
            },
            Verdict::Open(reason) => speller.open(reason),
        };
        let place = program.places.get(&naming.name);
        Self {
            definition: naming.name.clone(),
            hash: hash.to_string(),
            property: naming.prop_name(index),
            lemma: naming.lemma,
            vacuous: false,
            target: Selection::spell(program, &naming.name, &naming.prop_name(index)),
            verdict,
            file: place.map(|place| crate::paths::portable(&place.file)),
            line: place.map(|place| *place.prop_lines.get(index).unwrap_or(&place.line)),
        }
    }
}

/// Names the parts of one property's verdict.
#[derive(Clone)]
pub struct Speller<'a> {
    program: &'a Program,
    naming: &'a Naming,
    id: PropertyId,
    pub printer: Printer<'a>,
    pub binders: Vec<String>,
}

impl<'a> Speller<'a> {
    pub fn new(program: &'a Program, naming: &'a Naming, id: PropertyId) -> Self {
        let (hash, index) = (id.definition, id.index);
        Self {
            program,
            naming,
            id,
            printer: program.printer().inside(&hash).named(naming).in_property(index),
            binders: binder_names(naming, index, &program.props(hash)[index]),
        }
    }

    fn name(&self, hash: &Hash) -> String {
        self.program.names.name(hash)
    }

    pub fn method(&self, method: &Method) -> String {
        match method {
            Method::Evaluation => "evaluation".to_owned(),
            Method::Direct => "direct".to_owned(),
            Method::Induction(binders) => {
                let names: Vec<_> = binders
                    .iter()
                    .filter_map(|&binder| self.binders.get(binder).cloned())
                    .collect();
                if names.is_empty() {
                    "induction".to_owned()
                } else {
                    format!("induction on {}", names.join(" and "))
                }
            }
            Method::FromLast(binder) => {
                let list = self.binders.get(*binder).map_or("a list", String::as_str);
                format!("induction on {list} from its last item")
            }
            Method::Recursion(function) => {
                format!("induction on the recursion of {}", self.name(function))
            }
            Method::Measure => "induction on an integer measure".to_owned(),
        }
    }

    fn proven(&self, proof: &Proof) -> RowVerdict {
        let method = self.method(&proof.method);
        let (mut lemmas, mut discovered) = (Vec::new(), Vec::new());
        for lemma in &proof.lemmas {
            match &lemma.origin {
                Origin::Property(id) => {
                    let naming = self.program.names.naming(&id.definition);
                    let property = naming.map_or_else(
                        || Naming::default().prop_name(id.index),
                        |naming| naming.prop_name(id.index),
                    );
                    lemmas.push(format!("{}.{property}", self.name(&id.definition)));
                }
                Origin::Discovered(Some(prop)) => {
                    discovered.push(self.printer.prop("lemma", prop, &[]))
                }
                Origin::Discovered(None) | Origin::Total(_) => {}
            }
        }
        lemmas.sort();
        RowVerdict::Proven { method, lemmas, discovered, confirmed: proof.confirmed }
    }

    /// Data is shown as `eval` shows it. A function has no such form, so it is shown as a term.
    fn value(&self, term: &Term, ty: &DeclaredType) -> String {
        let (env, this) = (&self.program.env, Some(self.id.definition));
        let is_data = env.type_of(term, this, &[]).is_ok_and(|ty| !env.reaches_arrow(&ty));
        let value = is_data.then(|| eval(env, term, this, &[], FUEL).ok()).flatten();
        value.map_or_else(
            || self.printer.term_of(term, &[""; 0], ty),
            |value| self.printer.value_of(&value, ty),
        )
    }

    /// The value of a term that has no variable.
    pub fn closed(&self, term: &Term) -> String {
        self.value(term, &self.printer.type_of(term, 0))
    }

    pub fn inputs(&self, inputs: &[Term]) -> Vec<Input> {
        let types = self.printer.binder_types();
        self.binders
            .iter()
            .zip(inputs.iter().zip(&types))
            .map(|(name, (term, ty))| Input { name: name.clone(), value: self.value(term, ty) })
            .collect()
    }

    fn open(&self, reason: &Reason) -> RowVerdict {
        let (mut inputs, mut stuck) = (Vec::new(), None);
        let detail = match reason {
            Reason::Stuck(case) => {
                stuck = case.as_ref().map(|case| self.stuck(case));
                match stuck.as_ref().and_then(|stuck| stuck.step.as_ref()) {
                    Some(step) => step.to_string(),
                    None => "the search found neither a proof nor a counterexample".to_owned(),
                }
            }
            Reason::Budget(limit) => match limit {
                Limit::Resources => "the search used up its budget",
                Limit::Watchdog => "the solver ran past its time limit",
                Limit::Memory => "the solver reached its memory limit",
                Limit::Interrupted => "the run ended before the search did",
                Limit::NoSearch => "no recorded plan fits, and search is off",
            }
            .to_owned(),
            Reason::Unsupported { construct, path } if path.is_empty() => construct.clone(),
            Reason::Unsupported { construct, path } => {
                let path: Vec<_> = path.iter().map(|hash| self.name(hash)).collect();
                format!("{construct}, reached through {}", path.join(" → "))
            }
            Reason::Termination(function) => {
                format!("{} is not known to terminate", self.name(function))
            }
            Reason::MayRaise { error, inputs: raising } => {
                inputs = self.inputs(raising.as_deref().unwrap_or_default());
                error.clone()
            }
            Reason::Aborted(words) | Reason::Disputed(words) => words.clone(),
        };
        RowVerdict::NoVerdict { reason: reason.name(), detail, inputs, stuck }
    }

    pub fn stuck(&self, stuck: &StuckCase) -> Stuck {
        self.stuck_over(stuck, &self.variables(stuck))
    }

    /// The same, with these names for its variables.
    pub fn stuck_over(&self, stuck: &StuckCase, variables: &[String]) -> Stuck {
        let program = self.program.with_helpers(&stuck.helpers);
        let Speller { printer, .. } = Speller::new(&program, self.naming, self.id);
        let types = printer.binder_types();
        let show = |term: &Term| printer.term(term, variables);
        let shape = |(binder, shape): &(usize, Term)| {
            // A lemma's binders are not the property's.
            let value = match types.get(*binder).filter(|_| types.len() == self.binders.len()) {
                Some(ty) => printer.term_of(shape, variables, ty),
                None => show(shape),
            };
            Some(Input { name: variables.get(*binder)?.clone(), value })
        };
        Stuck {
            case: stuck.case.iter().filter_map(shape).collect(),
            know: stuck.know.iter().map(show).collect(),
            need: show(&stuck.need),
            step: stuck.step.as_deref().map(Remark::of_failure),
        }
    }

    /// The binders, then the case's variables, called what the author's patterns call those fields.
    pub fn variables(&self, stuck: &StuckCase) -> Vec<String> {
        let names = &self.program.names;
        let mut wanted = vec!["v"; stuck.variables.len()];
        for node in stuck.case.iter().flat_map(|(_, shape)| shape.subterms()) {
            // Only an induction from the last item has a call in its shape.
            if let Term::App(_, list) = node
                && let Term::Var(index) = **list
                && let Some(slot) = wanted.iter_mut().rev().nth(index as usize)
            {
                *slot = "earlier";
            }
            let Term::Ctor(data, index, _, fields) = node else { continue };
            let ctor =
                names.constructor_name(oath_syntax::Constructor { hash: *data, index: *index });
            let namings = names
                .naming(&self.id.definition)
                .into_iter()
                .chain(names.iter().map(|(_, naming)| naming));
            let patterns = namings.filter_map(|naming| naming.field_names.get(&ctor)).next();
            for (field, name) in fields.iter().zip(patterns.into_iter().flatten()) {
                if let Term::Var(index) = field
                    && let Some(slot) =
                        wanted.iter_mut().rev().nth(*index as usize).filter(|_| name != "_")
                {
                    *slot = name;
                }
            }
        }
        let written = stuck.step.iter().flat_map(|step| &step.variables);
        wanted
            .iter_mut()
            .zip(written)
            .filter(|(_, it)| !it.is_empty())
            .for_each(|(slot, name)| *slot = name);
        let mut variables = if stuck.step.is_some() { Vec::new() } else { self.binders.clone() };
        for wanted in wanted.into_iter().skip(variables.len()) {
            let candidates = (1..).map(|number| {
                if number == 1 { wanted.to_owned() } else { format!("{wanted}{number}") }
            });
            let fresh = candidates.into_iter().find(|name| !variables.contains(name));
            variables.extend(fresh);
        }
        variables
    }
}
