//! Chooses the files of the runtime that generated code needs, and the crates that those need.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Env, Hash, Prim, Term};

struct Module {
    name: &'static str,
    source: &'static str,
    crates: &'static [&'static str],
}

macro_rules! modules {
    ($($name:ident [$($crates:expr),*],)*) => {
        &[$(Module {
            name: stringify!($name),
            source: include_str!(concat!("runtime/", stringify!($name), ".rs")),
            crates: &[$($crates),*],
        }),*]
    };
}

const HYPER: &str = r#"hyper = { version = "1", features = ["http1", "server"] }"#;
const HYPER_UTIL: &str = r#"hyper-util = { version = "0.1", features = ["tokio"] }"#;
const SERDE: &str = r#"serde = { version = "1", features = ["derive"] }"#;
const SERDE_JSON: &str = r#"serde_json = { version = "1", features = ["raw_value"] }"#;
const TOKIO: &str =
    r#"tokio = { version = "1", features = ["macros", "net", "rt", "signal", "sync", "time"] }"#;
const RUSTLS: &str = r#"rustls = { version = "0.23", default-features = false, features = ["ring", "std", "tls12"] }"#;
const UREQ: &str = r#"ureq = { version = "3", default-features = false, features = ["rustls-no-provider", "rustls-webpki-roots", "socks-proxy"] }"#;

static ALL: &[Module] = modules! {
    call [],
    data [],
    digest [r#"hmac = "0.12""#, r#"sha2 = "0.10""#],
    emit [],
    env [],
    error [],
    exchange [HYPER],
    fetch [RUSTLS],
    fields [],
    foreign [],
    http [UREQ],
    int [],
    json_in [],
    json_out [],
    launch [],
    link [],
    number [],
    prim [],
    readfile [],
    real [],
    serial [SERDE, SERDE_JSON],
    serve [r#"http-body-util = "0.1""#, HYPER_UTIL, TOKIO],
    setting [],
    shape [],
    stack [r#"corosensei = "0.3""#],
    value [r#"num-bigint = "0.4""#, r#"num-rational = "0.4""#, r#"num-traits = "0.2""#],
    workers [],
};

pub struct Modules(BTreeMap<&'static str, &'static Module>);

impl Modules {
    /// What the bodies of `functions` need.
    pub fn for_functions(env: &Env, functions: &BTreeSet<Hash>) -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.add(&["error", "fields", "prim", "stack", "value"]);
        let bodies = functions.iter().flat_map(|hash| env.func(hash)).map(|func| &func.body);
        let mut terms = bodies.flat_map(Term::subterms);
        if terms.any(|term| matches!(term, Term::Prim(Prim::HmacSha256, _))) {
            modules.add(&["digest"]);
        }
        modules
    }

    pub fn add(&mut self, names: &[&str]) {
        let wanted = ALL.iter().filter(|module| names.contains(&module.name));
        self.0.extend(wanted.map(|module| (module.name, module)));
    }

    /// Each module's name and source.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.values().map(|module| (module.name, module.source))
    }

    /// The lines of a `[dependencies]` table.
    pub fn dependencies(&self) -> String {
        let crates = BTreeSet::from_iter(self.0.values().flat_map(|module| module.crates));
        crates.into_iter().map(|line| format!("{line}\n")).collect()
    }
}
