//! What the licences of a definition and all that it uses permit together.

use oath_registry::license::{Evaluation, evaluate};
use oath_syntax::library;
use serde::Serialize;

use super::audit::require_sound;
use crate::{
    error::{Error, Result},
    job::Job,
    origin::{Extent, fetch},
    registry::client::Endpoint,
    snapshot::Snapshot,
};

#[derive(Debug, Serialize)]
pub struct Licensed {
    format: &'static str,
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

/// A remote's verdict is never asked for: it is derived here, from its journal and objects.
pub fn license(job: &Job, name: &str, remote: &Endpoint) -> Result<Licensed> {
    let (store, remote) = (job.store(), remote.reader()?);
    let remote = remote.as_ref();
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
            let codebase = Snapshot::read(store)?;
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
    let unpublished = |hash: &_| {
        let name = program.names.name(hash);
        let license = library::has(&name, *hash).then_some(library::LICENSE);
        (name, license)
    };
    let evaluation = evaluate(ledger, (name, hash), &program.closure([hash]), unpublished)?;
    Ok(Licensed { format: "oath-license-report/1", evaluation })
}
