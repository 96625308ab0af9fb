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
    let (hash, naming, program) = match remote.zip(ledger.history(name).binding) {
        Some((remote, hash)) => {
            let fetched = fetch(remote, vec![hash], Extent::Closure)?;
            (hash, fetched.naming(hash, name)?, fetched.program)
        }
        None => {
            let codebase = Snapshot::read(store)?;
            if let Some(remote) = remote.filter(|_| !codebase.bindings.contains_key(name)) {
                return Err(Error::unknown(
                    "definition",
                    name,
                    remote.audited()?.0.bindings.keys(),
                ));
            }
            let (hash, naming) = codebase.lookup(name)?;
            (hash, naming.clone(), codebase.program)
        }
    };
    // Any datatype of a list's shape has the hash of the library's, so names say whose it is.
    let reached = program.reached([(hash, &naming)]);
    let origin = |hash: &_| {
        let names = || reached.get(hash).into_iter().flatten().map(|naming| naming.name.clone());
        match (names().find(|name| !library::has(name, *hash)), names().next()) {
            (None, Some(built_in)) => (built_in, Some(library::LICENSE)),
            (own, _) => (own.unwrap_or_else(|| program.names.name(hash)), None),
        }
    };
    let evaluation = evaluate(ledger, (name, hash), &program.closure([hash]), origin)?;
    Ok(Licensed { format: "oath-license-report/1", evaluation })
}
