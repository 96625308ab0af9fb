//! Who holds each prefix, and which statements may change that.

use std::collections::BTreeMap;

use crate::{Delegation, PublicKey, Reservation, Result, Statement, refuse, require};

/// The first segments that the protocol keeps for itself.
const PROTOCOL_ROOTS: [&str; 2] = ["key/", "sys/"];

/// A reserved prefix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Namespace {
    /// The key with authority over it.
    pub holder: PublicKey,
    /// How many times it has been reserved or transferred.
    pub authority_rev: u64,
    /// How many times its delegates have changed.
    pub delegation_rev: u64,
    /// The other keys that may publish, each within its scope if it has one.
    pub delegates: BTreeMap<PublicKey, Option<String>>,
}

impl Namespace {
    pub(crate) fn lets(&self, key: PublicKey, name: &str) -> bool {
        let within =
            |scope: &Option<String>| scope.as_ref().is_none_or(|scope| covers(scope, name));
        key == self.holder || self.delegates.get(&key).is_some_and(within)
    }
}

/// For `p/*`, the `p/` that the names under it start with.
pub(crate) fn prefix(pattern: &str) -> Option<&str> {
    let is_sound = |stem: &&str| {
        stem.strip_suffix('/')
            .is_some_and(|path| path.split('/').all(|segment| !segment.is_empty()))
            && !stem.contains(|c: char| c == '*' || c.is_whitespace() || c.is_control())
    };
    pattern.strip_suffix('*').filter(is_sound)
}

/// Whether `name` is `pattern`, or lies under it.
pub(crate) fn covers(pattern: &str, name: &str) -> bool {
    prefix(pattern).map_or(pattern == name, |prefix| name.starts_with(prefix))
}

#[derive(Debug, Default)]
pub(crate) struct Namespaces(pub BTreeMap<String, Namespace>);

impl Namespaces {
    /// The longest pattern that covers `name`.
    pub fn governing(&self, name: &str) -> Option<(&String, &Namespace)> {
        let mut stems = name.rmatch_indices('/').map(|(slash, _)| &name[..slash]);
        stems.find_map(|stem| self.0.get_key_value(&format!("{stem}/*")))
    }

    /// The pattern that `statement` is about, as it would be afterwards.
    pub fn after(&self, statement: &Statement) -> Result<(String, Namespace)> {
        let (pattern, namespace) = match statement {
            Statement::Publish(_) => return refuse("a publication is not about a namespace"),
            Statement::Reserve(claim) => (&claim.namespace, self.reserved(claim)?),
            Statement::Delegate(grant) => (&grant.namespace, self.delegated(grant)?),
            Statement::Transfer(transfer) => {
                let old = self.held(&transfer.namespace, transfer.from)?;
                require(transfer.authority_rev == old.authority_rev.into(), STALE)?;
                require(transfer.from != transfer.to, "it transfers a namespace to its holder")?;
                let new = Namespace {
                    holder: transfer.to,
                    authority_rev: old.authority_rev + 1,
                    delegation_rev: old.delegation_rev + 1,
                    delegates: BTreeMap::new(),
                };
                (&transfer.namespace, new)
            }
        };
        Ok((pattern.clone(), namespace))
    }

    fn held(&self, pattern: &str, by: PublicKey) -> Result<&Namespace> {
        match self.0.get(pattern) {
            Some(namespace) if namespace.holder == by => Ok(namespace),
            Some(namespace) => refuse(format!("{pattern} is held by {}", namespace.holder.short())),
            None => refuse(format!("{pattern} is not reserved")),
        }
    }

    fn reserved(&self, claim: &Reservation) -> Result<Namespace> {
        let Reservation { namespace: pattern, pubkey, .. } = claim;
        require(prefix(pattern).is_some(), "a namespace looks like team/* or team/lists/*")?;
        let is_root = PROTOCOL_ROOTS.iter().any(|root| pattern.starts_with(root));
        require(!is_root, "key/* and sys/* cannot be reserved")?;
        let mut rivals = self.0.iter().filter(|(_, namespace)| namespace.holder != *pubkey);
        if let Some((other, rival)) =
            rivals.find(|(other, _)| covers(other, pattern) || covers(pattern, other))
        {
            return refuse(format!("{other} is held by {}", rival.holder.short()));
        }
        let old = self.0.get(pattern);
        let mut new = old.cloned().unwrap_or(Namespace {
            holder: *pubkey,
            authority_rev: 0,
            delegation_rev: 0,
            delegates: BTreeMap::new(),
        });
        let is_current = claim.authority == old.map(|old| old.holder);
        require(is_current && claim.authority_rev == new.authority_rev.into(), STALE)?;
        new.authority_rev += 1;
        Ok(new)
    }

    fn delegated(&self, grant: &Delegation) -> Result<Namespace> {
        let mut new = self.held(&grant.namespace, grant.pubkey)?.clone();
        let is_current = grant.authority == new.holder
            && grant.authority_rev == new.authority_rev.into()
            && grant
                .delegation_rev
                .as_ref()
                .is_none_or(|quoted| *quoted == new.delegation_rev.into());
        require(is_current, STALE)?;
        require(grant.subject != new.holder, "the holder cannot be its own delegate")?;
        let is_inside = |scope: &String| {
            *scope != grant.namespace
                && covers(&grant.namespace, scope)
                && (!scope.ends_with("/*") || prefix(scope).is_some())
        };
        require(
            grant.scope.iter().all(is_inside),
            "a scope is a name or prefix inside the namespace",
        )?;
        let changes = match grant.revokes {
            true => new.delegates.remove(&grant.subject).is_some(),
            false => {
                new.delegates.insert(grant.subject, grant.scope.clone())
                    != Some(grant.scope.clone())
            }
        };
        require(changes, "it would change nothing")?;
        new.delegation_rev += 1;
        Ok(new)
    }
}

const STALE: &str = "it was signed against an earlier state of the namespace";
