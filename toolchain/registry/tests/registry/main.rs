//! Signatures, authority and licences, over journals that are made in memory.

mod authority;
mod licenses;
mod signatures;

use oath_kernel::lang::Hash;
use oath_registry::{Ledger, Publication, Reservation, SecretKey, Signed, Statement};
use oath_store::journal::{Entry, Journal};

fn key(seed: u8) -> SecretKey {
    SecretKey::read(hex::encode([seed; 32]).as_bytes()).unwrap()
}

/// A journal that takes whatever it is given, as a dishonest registry would.
#[derive(Default)]
struct Book(Journal);

impl Book {
    fn ledger(&self) -> Ledger {
        Ledger::audit(&self.0)
    }

    fn faults(&self) -> Vec<String> {
        self.ledger().faults.into_iter().map(|fault| fault.message).collect()
    }

    fn accept(&mut self, signed: &Signed) -> &mut Entry {
        let seq = self.0.entries.len() as u64 + 1;
        let mut entry = Entry { seq, status: "accepted".into(), ..Entry::default() };
        if let Statement::Publish(publication) = &signed.statement {
            (entry.name, entry.hash) = (publication.name.clone(), publication.artifact.to_string());
            entry.prev = publication.parent.map(|hash| hash.to_string()).unwrap_or_default();
        }
        signed.record_in(&mut entry);
        self.0.entries.push(entry);
        self.0.entries.last_mut().unwrap()
    }

    fn publication(&self, by: u8, name: &str, artifact: u8, license: Option<&str>) -> Signed {
        let history = self.ledger().history(name).clone();
        let publication = Publication {
            name: name.to_owned(),
            artifact: Hash([artifact; 32]),
            parent: history.binding,
            parent_rev: history.revision.into(),
            author: key(by).public(),
            license: license.map(str::to_owned),
        };
        Signed::new(&Statement::Publish(publication), &key(by)).unwrap()
    }

    fn publish(&mut self, by: u8, name: &str, artifact: u8, license: Option<&str>) -> &mut Entry {
        self.accept(&self.publication(by, name, artifact, license))
    }
}

fn reservation(by: u8, namespace: &str) -> Signed {
    let (namespace, pubkey) = (namespace.to_owned(), key(by).public());
    let claim = Reservation { namespace, authority: None, authority_rev: 0.into(), pubkey };
    Signed::new(&Statement::Reserve(claim), &key(by)).unwrap()
}
