//! Where `resolve`, `hydrate` and `clone` get definitions. Nothing that an origin says is trusted.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use oath_bundle::{Label, Refusal};
use oath_kernel::lang::{Def, Hash};
use oath_store::{Bindings, Meta, Store};
use oath_syntax::Naming;

use crate::{
    counterexamples::{self, Counterexample},
    declarations::{self, naming},
    error::{Error, Result},
    program::Program,
    registry::client::Endpoint,
    snapshot::Snapshot,
};

/// A store, here or elsewhere.
pub trait Origin {
    /// Every name and its hash.
    fn bindings(&self) -> Result<Bindings>;

    /// The names that are bound to datatypes, among which constructors are looked up.
    fn datatypes(&self) -> Result<Vec<String>>;

    /// An object's O1 bytes and metadata, unchecked.
    fn object(&self, hash: Hash) -> Result<(Vec<u8>, Meta)>;

    /// What it has on record against these objects of `program`, unchecked.
    fn counterexamples(&self, program: &Program, hashes: &[Hash]) -> Result<Vec<Counterexample>>;
}

/// Which origin to use.
#[derive(Clone, Debug)]
pub struct OriginChoice {
    /// A store on this machine.
    pub from: Option<PathBuf>,
    pub remote: Endpoint,
}

impl OriginChoice {
    /// The origin that is named, or else the store at `default`.
    pub(crate) fn open(&self, default: Option<&Path>) -> Result<Box<dyn Origin>> {
        if let Some(remote) = self.remote.reader()? {
            return Ok(Box::new(remote));
        }
        let missing = || {
            Error::Refused(
                "say where the dependencies are, with --from STORE or --remote URL".to_owned(),
            )
        };
        let root = self.from.as_deref().or(default).ok_or_else(missing)?;
        if self.from.is_some() && !root.exists() {
            return Err(Error::NoStore(root.to_owned()));
        }
        Ok(Box::new(Store::open(root)?))
    }
}

impl Origin for Store {
    fn bindings(&self) -> Result<Bindings> {
        Ok(Store::bindings(self)?)
    }

    fn datatypes(&self) -> Result<Vec<String>> {
        let codebase = Snapshot::read(self)?;
        codebase.require_whole()?;
        let Program { env, names, .. } = &codebase.program;
        let datatypes = names.iter().filter(|(hash, _)| env.data(hash).is_some());
        Ok(datatypes.map(|(_, naming)| naming.name.clone()).collect())
    }

    fn object(&self, hash: Hash) -> Result<(Vec<u8>, Meta)> {
        let unavailable = |error| Error::Refused(format!("cannot fetch {}: {error}", hash.short()));
        let bytes = Store::object(self, hash).map_err(unavailable)?.encode();
        Ok((bytes, self.meta(hash).map_err(unavailable)?))
    }

    fn counterexamples(&self, program: &Program, hashes: &[Hash]) -> Result<Vec<Counterexample>> {
        let verdicts = self.verdicts()?;
        let of = |&hash: &Hash| counterexamples::listed(&verdicts, hash, program.props(hash).len());
        Ok(hashes.iter().flat_map(of).collect())
    }
}

/// Objects that have passed every check, and so far are only in memory.
pub struct Fetched {
    /// The objects, with their names remembered and none bound.
    pub program: Program,
    /// Dependencies first.
    pub order: Vec<Hash>,
    metas: BTreeMap<Hash, Meta>,
    namings: BTreeMap<Hash, Vec<Naming>>,
}

/// How much [`fetch`] asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The hashes given, which must hold all that they depend on.
    Exactly,
    Closure,
}

fn refused(refusal: Refusal) -> Error {
    Error::Refused(format!("what was fetched is refused: {refusal}"))
}

pub fn fetch(origin: &dyn Origin, mut pending: Vec<Hash>, extent: Extent) -> Result<Fetched> {
    let (mut objects, mut metas) = (BTreeMap::new(), BTreeMap::new());
    while let Some(hash) = pending.pop() {
        if objects.contains_key(&hash) {
            continue;
        }
        let (bytes, meta) = origin.object(hash)?;
        // Bytes that are not the ones asked for get no say in what is fetched next.
        if extent == Extent::Closure && Hash::of(&bytes) == hash {
            pending.extend(Def::decode(&bytes).iter().flat_map(Def::dependencies));
        }
        objects.insert(hash, bytes);
        metas.insert(hash, meta);
    }
    let mut program = Program::default();
    let order = oath_bundle::admit(&mut program.env, &objects).map_err(refused)?;
    let namings = declarations::all(&program.env, &metas, &Bindings::new());
    let mut fetched = Fetched { program, order, metas, namings };
    for (&hash, meta) in &fetched.metas {
        for name in meta.names() {
            let naming = fetched.naming(hash, name)?;
            fetched.program.names.remember(hash, naming);
        }
    }
    Ok(fetched)
}

impl Fetched {
    /// The names that go with a fetched object under `name`.
    pub fn naming(&self, hash: Hash, name: &str) -> Result<Naming> {
        let def = self.program.env.get(&hash).expect("the object was fetched");
        let known = self.namings[&hash].iter().find(|naming| naming.name == name).cloned();
        Label::from(known.unwrap_or_else(|| naming(name, &self.metas[&hash])))
            .naming(hash, def)
            .map_err(refused)
    }

    /// The objects, with exactly `bindings` bound. All of those must have been fetched.
    pub fn bound(&self, bindings: &Bindings) -> Result<Program> {
        let mut program = self.program.clone();
        for (name, &hash) in bindings {
            program.names.bind(hash, self.naming(hash, name)?);
        }
        Ok(program)
    }
}
