//! What a publication would come to, as far as a client can tell without sending it.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::Hash;
use oath_registry::{Ledger, Publication, Signed};
use oath_store::Meta;
use oath_syntax::Naming;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    guarantees::Analysis,
    program::Program,
    registry::{
        client::Registry,
        publication::{Receipt, is_built_in},
    },
};

pub struct Forecast<'a> {
    codebase: &'a Codebase,
    program: &'a Program,
    registry: &'a Registry<'a>,
    ledger: Ledger,
    analysed: BTreeMap<Hash, Analysis>,
    /// The objects that the registry has, or would have by now. A blocked one is stored too.
    stored: BTreeSet<Hash>,
}

impl<'a> Forecast<'a> {
    /// Tests `hashes` here, as the registry would.
    pub fn new(
        codebase: &'a Codebase,
        program: &'a Program,
        registry: &'a Registry<'a>,
        hashes: impl Iterator<Item = Hash>,
    ) -> Result<Self> {
        let (ledger, analyser) = (registry.ledger()?, &codebase.analyser);
        let analysed = analyser.analyse(codebase, program, hashes);
        analyser.require_finished()?;
        Ok(Self { codebase, program, registry, ledger, analysed, stored: BTreeSet::new() })
    }

    /// `signed` is `publication`, whose object has the names in `naming`.
    pub fn receipt(
        &mut self,
        signed: &Signed,
        publication: &Publication,
        naming: &Naming,
    ) -> Result<Receipt> {
        let Publication { name, artifact, author, .. } = publication;
        let def = self.program.env.get(artifact).expect("it was selected from the program");
        for used in def.dependencies().into_iter().filter(|used| !is_built_in(naming, used)) {
            if self.stored.insert(used) && !self.registry.has(used)? {
                let used = self.program.names.name(&used);
                return Err(Error::Refused(format!(
                    "the publication would be refused: {name} uses {used}, which has to be published first"
                )));
            }
        }
        self.ledger
            .require_unspent(signed)
            .map_err(|why| Error::Forbidden(format!("the publication would be refused: {why}")))?;
        self.stored.insert(*artifact);

        let owner = self.registry.authority(name)?.exact_name_owner.filter(|key| key != author);
        let obstacle = self.ledger.may_bind(name, Some(*author)).err().map(|why| why.to_string());
        let obstacle = obstacle.or(owner.map(|key| format!("{name} belongs to {}", key.short())));
        let analysis = self.analysed.get_mut(artifact).expect("all were analysed");
        let standing = analysis.record(self.program, &self.codebase.verdicts, &mut Meta::default());
        let status = match obstacle {
            Some(_) => "blocked",
            None if standing.is_falsified() => "falsified",
            None => "accepted",
        };
        Ok(Receipt {
            name: name.clone(),
            hash: artifact.to_string(),
            status: status.to_owned(),
            // Proofs do not travel, so no other guarantee here says what the registry's would be.
            guarantee: if standing.is_falsified() {
                standing.describe(naming)
            } else {
                String::new()
            },
            error: obstacle.unwrap_or_default(),
            ..Receipt::default()
        })
    }
}
