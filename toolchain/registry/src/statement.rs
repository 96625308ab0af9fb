//! What keys sign: a tag line, then `key=value` lines. Each statement has exactly one spelling.

use std::{fmt::Display, str::Split};

use base64::{Engine, prelude::BASE64_STANDARD};
use oath_kernel::lang::Hash;

use crate::{PublicKey, Refusal, Result, SecretKey, lowercase_hex, random, refuse, require};

/// A count in decimal. The format sets no bound on it, so it is compared and never computed with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision(pub(crate) String);

impl From<u64> for Revision {
    fn from(count: u64) -> Self {
        Self(count.to_string())
    }
}

impl std::str::FromStr for Revision {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        let is_decimal = !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit());
        require(
            is_decimal && (text == "0" || !text.starts_with('0')),
            "it is not a plain decimal",
        )?;
        Ok(Self(text.to_owned()))
    }
}

/// A request to move `name` from `parent` to `artifact`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Publication {
    pub name: String,
    pub artifact: Hash,
    pub parent: Option<Hash>,
    pub parent_rev: Revision,
    pub author: PublicKey,
    pub license: Option<String>,
}

/// A claim by `pubkey` to a namespace, whose holder it believes to be `authority`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Reservation {
    pub namespace: String,
    pub authority: Option<PublicKey>,
    pub authority_rev: Revision,
    pub pubkey: PublicKey,
}

/// A holder lets `subject` publish in a namespace, or takes that back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Delegation {
    pub revokes: bool,
    pub namespace: String,
    pub subject: PublicKey,
    pub scope: Option<String>,
    pub authority: PublicKey,
    pub authority_rev: Revision,
    /// The oldest format does not state one.
    pub delegation_rev: Option<Revision>,
    pub pubkey: PublicKey,
}

/// A namespace changes hands. Both keys sign it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Transfer {
    pub namespace: String,
    pub from: PublicKey,
    pub to: PublicKey,
    pub authority_rev: Revision,
    pub attempt: Hash,
}

impl Transfer {
    /// A new attempt. Signatures are deterministic, so only its random number tells it from one
    /// that was refused.
    pub fn new(namespace: &str, from: PublicKey, to: PublicKey, at: Revision) -> Result<Self> {
        let attempt = Hash(random()?);
        Ok(Self { namespace: namespace.to_owned(), from, to, authority_rev: at, attempt })
    }
}

/// Anything that a key can sign.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Statement {
    Publish(Publication),
    Reserve(Reservation),
    Delegate(Delegation),
    Transfer(Transfer),
}

struct Lines<'a>(Split<'a, char>);

impl<'a> Lines<'a> {
    fn read<T>(&mut self, key: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let value = self.0.next().and_then(|line| line.strip_prefix(key)?.strip_prefix('='));
        let value = value
            .filter(|value| !value.is_empty() && !value.contains(|c: char| c.is_ascii_control()));
        value.and_then(parse).ok_or_else(|| Refusal(format!("the statement has no valid `{key}`")))
    }

    fn value<T: std::str::FromStr>(&mut self, key: &str) -> Result<T> {
        self.read(key, |text| text.parse().ok())
    }

    fn op(&mut self, allowed: &[&str]) -> Result<&'a str> {
        self.read("op", |op| allowed.contains(&op).then_some(op))
    }

    /// A state that is being replaced, and its revision. There is none exactly at revision 0.
    fn state<T>(
        &mut self,
        key: &str,
        parse: fn(&str) -> Option<T>,
    ) -> Result<(Option<T>, Revision)> {
        let state =
            self.read(key, |text| if text == "-" { Some(None) } else { parse(text).map(Some) })?;
        let revision: Revision = self.value(&format!("{key}_rev"))?;
        let agree = state.is_none() == (revision == 0.into());
        require(agree, format!("the statement's `{key}` and its revision disagree"))?;
        Ok((state, revision))
    }
}

fn hash(text: &str) -> Option<Hash> {
    lowercase_hex(text).map(Hash)
}

fn or_dash(value: &Option<impl Display>) -> String {
    value.as_ref().map_or("-".to_owned(), ToString::to_string)
}

fn line(key: &str, value: Option<&String>) -> String {
    value.map(|value| format!("{key}={value}\n")).unwrap_or_default()
}

impl Statement {
    /// Reads any version that is defined.
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = Lines(text.split('\n'));
        let statement = match lines.0.next().unwrap_or_default() {
            tag @ ("oath-publish/1" | "oath-publish/2") => {
                lines.op(&["put"])?;
                let (name, artifact) = (lines.value("name")?, lines.read("artifact", hash)?);
                let ((parent, parent_rev), author) =
                    (lines.state("parent", hash)?, lines.value("author")?);
                let license = tag.ends_with('2').then(|| lines.value("license")).transpose()?;
                let license = license.filter(|license: &String| license != "-");
                Self::Publish(Publication { name, artifact, parent, parent_rev, author, license })
            }
            "oath-reserve/1" => {
                lines.op(&["reserve"])?;
                let namespace = lines.value("namespace")?;
                let (authority, authority_rev) =
                    lines.state("authority", |key| key.parse().ok())?;
                let pubkey = lines.value("pubkey")?;
                Self::Reserve(Reservation { namespace, authority, authority_rev, pubkey })
            }
            tag @ ("oath-delegate/1" | "oath-delegate/2" | "oath-delegate/3") => {
                let is_scoped = tag.ends_with('3');
                let ops: &[_] = if is_scoped { &["delegate"] } else { &["delegate", "revoke"] };
                Self::Delegate(Delegation {
                    revokes: lines.op(ops)? == "revoke",
                    namespace: lines.value("namespace")?,
                    subject: lines.value("subject")?,
                    scope: is_scoped.then(|| lines.value("scope")).transpose()?,
                    authority: lines.value("authority")?,
                    authority_rev: lines.value("authority_rev")?,
                    delegation_rev: (!tag.ends_with('1'))
                        .then(|| lines.value("delegation_rev"))
                        .transpose()?,
                    pubkey: lines.value("pubkey")?,
                })
            }
            "oath-transfer/1" => {
                lines.op(&["transfer"])?;
                Self::Transfer(Transfer {
                    namespace: lines.value("namespace")?,
                    from: lines.value("from_authority")?,
                    to: lines.value("to_authority")?,
                    authority_rev: lines.value("authority_rev")?,
                    attempt: lines.read("attempt", hash)?,
                })
            }
            tag => {
                let tag: String = tag.chars().take(40).collect();
                return refuse(format!("this oath does not know the statement format {tag:?}"));
            }
        };
        require(lines.0.eq([""]), "the statement does not end with its last line")?;
        Ok(statement)
    }

    fn encode(&self) -> String {
        match self {
            Self::Publish(Publication { name, artifact, parent, parent_rev, author, license }) => {
                format!(
                    "oath-publish/2\nop=put\nname={name}\nartifact={artifact}\nparent={}\n\
                 parent_rev={}\nauthor={author}\nlicense={}\n",
                    or_dash(parent),
                    parent_rev.0,
                    or_dash(license),
                )
            }
            Self::Reserve(Reservation { namespace, authority, authority_rev, pubkey }) => format!(
                "oath-reserve/1\nop=reserve\nnamespace={namespace}\nauthority={}\n\
                 authority_rev={}\npubkey={pubkey}\n",
                or_dash(authority),
                authority_rev.0,
            ),
            Self::Delegate(grant @ Delegation { namespace, subject, authority, pubkey, .. }) => {
                format!(
                    "oath-delegate/{}\nop={}\nnamespace={namespace}\nsubject={subject}\n{}\
                 authority={authority}\nauthority_rev={}\n{}pubkey={pubkey}\n",
                    1 + u8::from(grant.delegation_rev.is_some()) + u8::from(grant.scope.is_some()),
                    if grant.revokes { "revoke" } else { "delegate" },
                    line("scope", grant.scope.as_ref()),
                    grant.authority_rev.0,
                    line(
                        "delegation_rev",
                        grant.delegation_rev.as_ref().map(|revision| &revision.0)
                    ),
                )
            }
            Self::Transfer(Transfer { namespace, from, to, authority_rev, attempt }) => format!(
                "oath-transfer/1\nop=transfer\nnamespace={namespace}\nfrom_authority={from}\n\
                 to_authority={to}\nauthority_rev={}\nattempt={attempt}\n",
                authority_rev.0,
            ),
        }
    }

    /// The key that has to have signed it.
    pub fn signer(&self) -> PublicKey {
        match self {
            Self::Publish(publication) => publication.author,
            Self::Reserve(reservation) => reservation.pubkey,
            Self::Delegate(delegation) => delegation.pubkey,
            Self::Transfer(transfer) => transfer.from,
        }
    }
}

/// A statement with its exact bytes and a signature, which [`Signed::verify`] has yet to check.
#[derive(Clone, Debug)]
pub struct Signed {
    /// What it says.
    pub statement: Statement,
    /// The signature, in hex.
    pub signature: String,
    /// For a transfer: the recipient's signature, which [`Signed::verify_consent`] checks.
    pub consent: Option<String>,
    pub(crate) text: String,
}

impl Signed {
    /// Signs `statement`, unless one of its values cannot be written.
    pub fn new(statement: &Statement, key: &SecretKey) -> Result<Self> {
        let text = statement.encode();
        require(
            Statement::parse(&text)? == *statement,
            "a value cannot be written in a statement",
        )?;
        Ok(Self {
            statement: statement.clone(),
            signature: key.sign(text.as_bytes()),
            consent: None,
            text,
        })
    }

    /// Reads a statement as it is sent and journaled.
    pub fn decode(envelope: &str, signature: &str) -> Result<Self> {
        let text =
            BASE64_STANDARD.decode(envelope).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let Some(text) = text else { return refuse("the statement is not UTF-8 in padded base64") };
        Ok(Self {
            statement: Statement::parse(&text)?,
            signature: signature.to_owned(),
            consent: None,
            text,
        })
    }

    /// The statement in base64.
    pub fn envelope(&self) -> String {
        BASE64_STANDARD.encode(&self.text)
    }

    /// Fails unless the key that the statement names has signed it.
    pub fn verify(&self) -> Result<()> {
        let is_signed = self.statement.signer().signed(self.text.as_bytes(), &self.signature);
        require(is_signed, "the statement's signature does not verify")
    }

    /// The signature of `key` over the same bytes.
    pub fn countersign(&self, key: &SecretKey) -> String {
        key.sign(self.text.as_bytes())
    }

    /// Fails if this is a transfer that its recipient has not signed.
    pub fn verify_consent(&self) -> Result<()> {
        let Statement::Transfer(Transfer { to, .. }) = &self.statement else { return Ok(()) };
        let consent = self.consent.as_deref().unwrap_or_default();
        require(to.signed(self.text.as_bytes(), consent), "the recipient has not signed")
    }
}
