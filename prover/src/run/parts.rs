//! A task as it travels. It names each statement and definition by the hash of its bytes, so a
//! worker fetches only the parts that it has never had.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use oath_kernel::lang::{Env, Hash};
use oath_kernel::proof::{Claim, Order};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Task;
use crate::certificate::table::World;
use crate::certificate::{Certified, Stored};

/// A [`Task`] for a worker. Each text is a hash in hex: a [`Statement`]'s, unless it says otherwise.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Errand {
    pub claim: String,
    /// The definition, and the position of the property in it.
    pub refutable: Option<(String, usize)>,
    /// Each lemma, and the key by which a certificate cites it.
    pub library: Vec<(String, String)>,
    pub hints: Vec<String>,
    pub suggested: Vec<String>,
    pub nearby: Vec<String>,
    pub path: Vec<String>,
    pub work: u64,
}

/// A claim, perhaps with the order of an induction. The other kind of part is a definition's bytes.
#[derive(Serialize, Deserialize)]
pub struct Statement {
    /// The definitions that it mentions.
    pub needs: Vec<String>,
    pub stored: Stored,
}

/// A worker's request for parts. The answer is a list of parts in hex.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub wanted: Vec<String>,
    /// How many of the parts that those need to send too, which saves asking down a long chain.
    pub ahead: usize,
}

/// The statements that a run has named in its tasks.
#[derive(Default)]
pub struct Parts(Mutex<Named>);

#[derive(Default)]
struct Named {
    by_claim: FxHashMap<Claim, Hash>,
    /// The bytes of each, and the definitions that it needs.
    by_hash: FxHashMap<Hash, (Vec<u8>, Vec<Hash>)>,
}

impl Parts {
    fn named(&self) -> MutexGuard<'_, Named> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` for a written proof, whose steps need little search and name their author's files.
    pub fn errand(&self, world: World, task: &Task) -> Option<Errand> {
        if task.written.is_some() {
            return None;
        }
        let name = |claim: &Claim| self.name(world, claim, None);
        let refutable = match task.refutable {
            Some((definition, prop)) => {
                let props = &world.env.func(&definition)?.props;
                Some((definition.to_string(), props.iter().position(|own| own == prop)?))
            }
            None => None,
        };
        let lemma =
            |lemma: &Certified| (name(&lemma.claim), lemma.key(world.inventions).to_string());
        let path = task.path.iter().map(|step| self.name(world, &step.claim, step.order.as_ref()));
        Some(Errand {
            claim: name(task.claim),
            refutable,
            library: task.library.iter().map(|known| lemma(known)).collect(),
            hints: task.hints.iter().map(name).collect(),
            suggested: task.suggested.iter().map(name).collect(),
            nearby: task.nearby.iter().map(name).collect(),
            path: path.collect(),
            work: task.work,
        })
    }

    fn name(&self, world: World, claim: &Claim, order: Option<&Order>) -> String {
        if let Some(known) = self.named().by_claim.get(claim).filter(|_| order.is_none()) {
            return known.to_string();
        }
        let stored = Certified::unproven(claim, order.cloned()).stored(world.inventions, None);
        let needs = stored.table.definitions(world.env);
        let statement = Statement { needs: needs.iter().map(Hash::to_string).collect(), stored };
        let bytes = serde_json::to_vec(&statement).expect("plain data");
        let (hash, mut named) = (Hash::of(&bytes), self.named());
        named.by_claim.extend(order.is_none().then(|| (claim.clone(), hash)));
        named.by_hash.insert(hash, (bytes, needs));
        hash.to_string()
    }

    /// The parts that `question` asks for, as far as they are known and fit in `room` bytes.
    pub fn answer(&self, env: &Env, question: &[u8], room: usize) -> Vec<u8> {
        let (wanted, ahead) = match serde_json::from_slice(question) {
            Ok(Question { wanted, ahead }) => (wanted, ahead),
            Err(_) => (Vec::new(), 0),
        };
        let mut seen = FxHashSet::default();
        let wanted = wanted.iter().filter_map(|hash| hash.parse::<Hash>().ok());
        let mut pending: VecDeque<Hash> = wanted.filter(|hash| seen.insert(*hash)).collect();
        let (most, mut parts, mut size) = (pending.len().saturating_add(ahead), Vec::new(), 2);
        while let Some(hash) = pending.pop_front().filter(|_| parts.len() < most) {
            let statement = self.named().by_hash.get(&hash).cloned();
            let definition = || {
                env.get(&hash).map(|def| (def.encode(), def.dependencies().into_iter().collect()))
            };
            let Some((bytes, needs)) = statement.or_else(definition) else { continue };
            size += 2 * bytes.len() + 3;
            if size > room {
                break;
            }
            parts.push(hex::encode(bytes));
            pending.extend(needs.into_iter().filter(|hash| seen.insert(*hash)));
        }
        serde_json::to_vec(&parts).expect("plain data")
    }
}
