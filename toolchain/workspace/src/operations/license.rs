//! `oath license`: what the licences of a definition and all that it uses permit together.

use std::fmt;

use oath_registry::license::{Evaluation, Input, evaluate};
use oath_store::Store;
use serde::Serialize;

use super::audit::require_sound;
use crate::{
    codebase::Codebase,
    error::{Error, Result},
    origin::{Extent, fetch},
    output::{Report, column_width, visible},
    registry::client::{Remote, RemoteArgs},
};

/// Derive what the signed licences of a definition and its dependencies permit
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  oath license sort\n  oath license team/sort --remote https://registry.example.org"
)]
pub struct Args {
    /// The definition. With --remote it is the registry's, or the store's if the registry has none
    pub name: String,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

#[derive(Debug, Serialize)]
pub struct Licensed {
    format: &'static str,
    #[serde(flatten)]
    evaluation: Evaluation,
}

/// A remote's verdict is never asked for: it is derived here, from its journal and objects.
pub fn license(store: &Store, name: &str, remote: Option<&Remote>) -> Result<Licensed> {
    let local;
    let ledger = match remote {
        Some(remote) => &remote.audited()?.1,
        None => {
            local = require_sound(&store.journal()?)?;
            &local
        }
    };
    let (hash, program) = match remote.zip(ledger.history(name).binding) {
        Some((remote, hash)) => (hash, fetch(remote, vec![hash], Extent::Closure)?.program),
        None => {
            let codebase = Codebase::open(store)?;
            if let Some(remote) = remote.filter(|_| !codebase.bindings.contains_key(name)) {
                return Err(Error::unknown(
                    "definition",
                    name,
                    remote.audited()?.0.bindings.keys(),
                ));
            }
            (codebase.lookup(name)?.0, codebase.program)
        }
    };
    let evaluation =
        evaluate(ledger, (name, hash), &program.closure([hash]), |hash| program.names.name(hash))?;
    Ok(Licensed { format: "oath-license-report/1", evaluation })
}

impl Report for Licensed {}

impl fmt::Display for Licensed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Evaluation { name, subject, terms, inputs, model, evaluation_digest, caveat, .. } =
            &self.evaluation;
        writeln!(f, "{name} {subject:.12}, with all that it uses")?;
        let rows = [
            ("commercial use", terms.commercial_use),
            ("redistribution", terms.redistribution),
            ("modification", terms.modification),
            ("patent grant", terms.patent_grant),
            ("must share alike", terms.share_alike_obligation),
        ];
        for (label, grant) in rows {
            writeln!(f, "  {label:17} {}", format!("{grant:?}").to_uppercase())?;
        }
        writeln!(f, "from")?;
        let (width, mut inputs) =
            (column_width(inputs.iter().map(|input| &*input.name)), Vec::from_iter(inputs));
        inputs.sort_by_key(|input| &input.name);
        for Input { name, artifact, license, publisher, .. } in inputs {
            let terms = match (publisher, &**license) {
                (None, _) => "no signed publication".to_owned(),
                (Some(key), "-") => format!("no licence stated by {}", key.short()),
                (Some(key), _) => format!("{license}, signed by {}", key.short()),
            };
            writeln!(f, "{}", visible(&format!("  {name:width$}  {artifact:.12}  {terms}")))?;
        }
        writeln!(f, "digest {evaluation_digest} ({model})\n{caveat}")
    }
}
