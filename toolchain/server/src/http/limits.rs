//! How much of the server one caller may have: requests, working time, and calls at once.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use oath_registry::Caller;
use tokio::sync::{Semaphore, SemaphorePermit};

/// How long a call waits for its turn.
const PATIENCE: Duration = Duration::from_secs(120);
/// With this many accounts, those that are as good as new are forgotten.
const SWEEP_AT: usize = 4096;

/// The limits that an operator sets.
#[derive(Clone, Debug)]
pub struct LimitSettings {
    /// How many requests one caller may make in a minute.
    pub rate: u32,
    /// How long one caller's calls may run in a minute, in all.
    pub work: Duration,
    /// How long one call may run.
    pub call_time: Duration,
    /// How much memory one call may use, and each of its solvers.
    pub call_memory: u64,
    /// How large the store may grow before calls that write to it are refused.
    pub max_store: u64,
}

/// Calls wait only for others of their kind, so that proofs hold up neither reads nor publications.
#[derive(Clone, Copy)]
pub enum Lane {
    Read,
    Write,
    Search,
}

/// For each lane, how many calls run at once: in all, and for one caller.
const AT_ONCE: [(usize, usize); 3] = [(8, 4), (4, 1), (2, 1)];

/// A refusal, and the seconds after which to try again.
pub struct Later(pub String, pub u64);

/// An allowance that fills in a minute.
struct Bucket {
    size: f64,
    level: f64,
    as_of: Instant,
}

impl Bucket {
    fn new(size: f64) -> Mutex<Self> {
        Mutex::new(Self { size, level: size, as_of: Instant::now() })
    }

    fn now(bucket: &Mutex<Self>) -> MutexGuard<'_, Self> {
        let mut bucket = bucket.lock().unwrap_or_else(PoisonError::into_inner);
        let since = std::mem::replace(&mut bucket.as_of, Instant::now());
        let gained = (bucket.as_of - since).as_secs_f64() * bucket.size / 60.0;
        bucket.level = bucket.size.min(bucket.level + gained);
        bucket
    }

    /// The seconds until it holds `amount`, unless it does.
    fn short_of(&self, amount: f64) -> Option<u64> {
        (self.level < amount).then(|| ((amount - self.level) * 60.0 / self.size).ceil() as u64)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Holder {
    Listed(String),
    Stranger(IpAddr),
}

pub struct Account {
    requests: Mutex<Bucket>,
    work: Mutex<Bucket>,
    lanes: [Semaphore; 3],
}

pub struct Limits {
    pub settings: LimitSettings,
    accounts: Mutex<HashMap<Holder, Arc<Account>>>,
    lanes: [Semaphore; 3],
}

/// A running call. Its time is charged however it ends.
pub struct Turn<'a> {
    account: &'a Account,
    started: Instant,
    _places: [SemaphorePermit<'a>; 2],
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        Bucket::now(&self.account.work).level -= self.started.elapsed().as_secs_f64();
    }
}

impl Limits {
    pub fn new(settings: &LimitSettings) -> Self {
        let lanes = AT_ONCE.map(|(all, _)| Semaphore::new(all));
        Self { settings: settings.clone(), accounts: Mutex::default(), lanes }
    }

    /// Counts a request. Keys cost nothing to make, so a caller whom the operator has not listed
    /// is known by address, and for IPv6 by network.
    pub fn admit(&self, caller: Option<&Caller>, peer: IpAddr) -> Result<Arc<Account>, Later> {
        let holder = match (caller.filter(|caller| caller.is_listed), peer.to_canonical()) {
            (Some(caller), _) => Holder::Listed(caller.principal.clone()),
            (None, IpAddr::V6(ip)) => {
                Holder::Stranger(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into())
            }
            (None, ip) => Holder::Stranger(ip),
        };
        let mut accounts = self.accounts.lock().unwrap_or_else(PoisonError::into_inner);
        if accounts.len() >= SWEEP_AT && !accounts.contains_key(&holder) {
            accounts.retain(|_, account| {
                Arc::strong_count(account) > 1
                    || [&account.requests, &account.work].into_iter().any(|bucket| {
                        let bucket = Bucket::now(bucket);
                        bucket.level < bucket.size
                    })
            });
        }
        let account = accounts.entry(holder).or_insert_with(|| {
            Arc::new(Account {
                requests: Bucket::new(self.settings.rate.into()),
                work: Bucket::new(self.settings.work.as_secs_f64()),
                lanes: AT_ONCE.map(|(_, each)| Semaphore::new(each)),
            })
        });
        let mut requests = Bucket::now(&account.requests);
        if let Some(wait) = requests.short_of(1.0) {
            return Err(Later(
                format!("a caller may make {} requests a minute", self.settings.rate),
                wait,
            ));
        }
        requests.level -= 1.0;
        Ok(account.clone())
    }

    /// Waits for a place to run. A call may overdraw its account, which then has to fill again.
    pub async fn turn<'a>(&'a self, account: &'a Account, lane: Lane) -> Result<Turn<'a>, Later> {
        let busy = || Later("too many calls are waiting".to_owned(), 5);
        let wait = async {
            let own = account.lanes[lane as usize].acquire().await.map_err(|_| busy())?;
            if let Some(wait) = Bucket::now(&account.work).short_of(0.0) {
                let work = humantime::format_duration(self.settings.work);
                return Err(Later(format!("a caller's calls may run for {work} a minute"), wait));
            }
            let shared = self.lanes[lane as usize].acquire().await.map_err(|_| busy())?;
            Ok(Turn { account, started: Instant::now(), _places: [own, shared] })
        };
        tokio::time::timeout(PATIENCE, wait).await.map_err(|_| busy())?
    }
}
