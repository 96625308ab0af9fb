//! `log.jsonl`: one line for each submission, each chained to the one before by a hash.

use std::time::SystemTime;

use oath_kernel::lang::Hash;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Bindings, disk::whole_lines};

/// The version of the language rules under which entries are written.
const VERIFIER: &str = "oath-kernel/0.7";

/// The members that [`Entry::other`] may hold, in their order.
const SIGNATURE_MEMBERS: [&str; 7] =
    ["pubkey", "sig", "envelope_b64", "author_pubkey", "author_sig", "recipient_sig", "parent_rev"];

/// One line. Members are in the order of the file, and empty ones are left out of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Entry {
    pub seq: u64,
    pub time: String,
    pub author: String,
    pub verifier: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub kind: String,
    pub status: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prev: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub error: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub guarantee: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub termination: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// The signature members, in the order written. Any other member fails verification.
    #[serde(flatten)]
    pub other: Map<String, Value>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name_transition: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub applied_via: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub chain: String,
}

impl Entry {
    /// The hash that this entry binds its name to, if it binds.
    pub fn binds(&self) -> Option<Hash> {
        let binds = matches!(&*self.kind, "" | "data" | "func" | "put")
            && matches!(&*self.status, "accepted" | "falsified");
        self.hash.parse().ok().filter(|_| binds)
    }

    /// Applies the entry to `bindings`, and says what that did to its name.
    pub(crate) fn apply(&self, bindings: &mut Bindings) -> &'static str {
        match self.binds() {
            None => "none",
            Some(hash) if bindings.insert(self.name.clone(), hash) == Some(hash) => "unchanged",
            Some(_) => "applied",
        }
    }

    /// Whether [`Self::other`] is as the format says. Encoding it again would hide a fault there.
    fn verify_signature_members(&self) -> Result<(), String> {
        let mut expected = SIGNATURE_MEMBERS.iter();
        for (name, value) in &self.other {
            if !SIGNATURE_MEMBERS.contains(&name.as_str()) {
                return Err(format!("has the unknown member {name:?}"));
            }
            if !expected.any(|next| next == name) {
                return Err(format!("has the member {name:?} out of order"));
            }
            if value.as_str().is_none_or(str::is_empty) {
                return Err(format!("has a member {name:?} that is empty or is not a string"));
            }
        }
        Ok(())
    }

    /// The line, without its LF.
    pub fn encode(&self) -> String {
        let line = serde_json::to_string(self).expect("strings and numbers serialise");
        line.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
    }
}

/// Where the next entry attaches.
pub(crate) struct Head {
    pub seq: u64,
    pub anchor: String,
}

impl Head {
    /// Numbers, dates and chains `entry`, and moves past it.
    pub fn seal(&mut self, entry: &mut Entry) {
        self.seq += 1;
        entry.seq = self.seq;
        entry.time =
            humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH))
                .to_string();
        entry.verifier = VERIFIER.to_owned();
        entry.chain.clear();
        entry.chain = chain(&self.anchor, &entry.encode());
        self.anchor.clone_from(&entry.chain);
    }
}

fn chain(anchor: &str, body: &str) -> String {
    Hash::of(format!("{anchor}\n{body}").as_bytes()).to_string()
}

/// A journal as read, damaged or not.
#[derive(Debug, Default)]
pub struct Journal {
    /// Every complete line that parses.
    pub entries: Vec<Entry>,
    /// The names that the entries bind.
    pub bindings: Bindings,
    /// The number of the first complete line that fails verification, and why.
    pub broken: Option<(u64, String)>,
    /// Whether the file ends in the middle of a line.
    pub torn: bool,
}

impl Journal {
    /// Reads and verifies the bytes of a journal.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut journal =
            Self { torn: bytes.last().is_some_and(|&last| last != b'\n'), ..Self::default() };
        let mut offset = 0;
        for (line, number) in whole_lines(bytes).zip(1..) {
            if let Err(fault) = journal.read_line(line, number, &bytes[..offset]) {
                journal.broken.get_or_insert((number, fault));
            }
            offset += line.len() + 1;
        }
        journal
    }

    fn read_line(&mut self, line: &[u8], number: u64, earlier: &[u8]) -> Result<(), String> {
        let entry: Entry = serde_json::from_slice(line).map_err(|_| "is not a journal entry")?;
        let transition = entry.apply(&mut self.bindings);
        let result = match self.broken {
            Some(_) => Ok(()),
            None => {
                self.verify(&entry, &String::from_utf8_lossy(line), number, earlier, transition)
            }
        };
        self.entries.push(entry);
        result
    }

    fn verify(
        &self,
        entry: &Entry,
        line: &str,
        number: u64,
        earlier: &[u8],
        transition: &str,
    ) -> Result<(), String> {
        if entry.seq != number {
            return Err(format!("has the sequence number {}", entry.seq));
        }
        if line.ends_with('\r') {
            return Err("ends in CRLF; the journal must be copied without changing its line ends"
                .to_owned());
        }
        entry.verify_signature_members()?;
        let encoded = entry.encode();
        let older_escapes =
            || encoded.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        if line != encoded && line != older_escapes() {
            return Err("is not in the journal's encoding".to_owned());
        }
        if !entry.name_transition.is_empty() && entry.name_transition != transition {
            return Err(format!(
                "records the transition {}, but replay gives {transition}",
                entry.name_transition
            ));
        }
        let anchor = match self.entries.last().filter(|previous| !previous.chain.is_empty()) {
            Some(previous) => previous.chain.clone(),
            None if entry.chain.is_empty() => return Ok(()),
            None => Hash::of(earlier).to_string(),
        };
        match line.strip_suffix(&format!(",\"chain\":\"{}\"}}", entry.chain)) {
            Some(body) if chain(&anchor, &format!("{body}}}")) == entry.chain => Ok(()),
            _ => Err("does not match its chain hash".to_owned()),
        }
    }
}
