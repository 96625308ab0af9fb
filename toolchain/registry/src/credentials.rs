//! Who is calling, and whether they may write. No refusal here quotes a token.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use oath_kernel::lang::Hash;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};

use crate::{PublicKey, Refusal, Result, refuse, require};

const SHORTEST_TOKEN: usize = 16;
const ANONYMOUS: &str = "anonymous";

/// Whom a server knows. By default that is nobody, and nobody may read or write.
#[derive(Default)]
pub struct Credentials {
    /// By the token's hash, so that the time of a look-up says nothing about any token.
    tokens: HashMap<Hash, Grant>,
    authorized: HashSet<PublicKey>,
    /// Whether anyone may read.
    pub public_reads: bool,
    /// Whether any key may read and write, though anyone can make one.
    pub open_to_any_key: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grant {
    principal: String,
    #[serde(default)]
    write: bool,
}

/// The members of a tokens file, in order. A map would keep only the last of two alike.
#[derive(Default)]
struct Grants(Vec<(String, Grant)>);

impl<'de> Deserialize<'de> for Grants {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> std::result::Result<Self, D::Error> {
        reader.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Grants {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of tokens")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// The headers of a request.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Presented<'a> {
    pub pubkey: Option<&'a str>,
    pub signature: Option<&'a str>,
    pub authorization: Option<&'a str>,
}

/// Who made a request.
#[derive(Clone, Debug)]
pub struct Caller {
    /// What the journal calls them.
    pub principal: String,
    /// Their key, if they signed the request.
    pub signer: Option<PublicKey>,
    /// Whether they may change what names point at.
    pub may_write: bool,
    /// Whether the operator listed them. Anyone can make more keys, so others are strangers.
    pub is_listed: bool,
}

/// The parser's own message may quote the text, so only its place is given.
fn malformed(error: &serde_json::Error, shape: &str) -> Refusal {
    Refusal(format!("expected {shape}, at line {} column {}", error.line(), error.column()))
}

fn without_bom(file: &[u8]) -> &[u8] {
    file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)
}

impl Credentials {
    /// Reads a tokens file.
    pub fn read_tokens(&mut self, file: &[u8]) -> Result<()> {
        let Grants(tokens) = serde_json::from_slice(without_bom(file)).map_err(|error| {
            malformed(&error, r#"{"TOKEN": {"principal": "NAME", "write": true}}"#)
        })?;
        require(!tokens.is_empty(), "it holds no tokens")?;
        for (token, grant) in tokens {
            let is_sound =
                token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic());
            require(
                is_sound,
                format!("a token is {SHORTEST_TOKEN} or more ASCII characters, with no spaces"),
            )?;
            let principal = &grant.principal;
            let is_taken = principal == ANONYMOUS || principal.parse::<PublicKey>().is_ok();
            let is_plain = !principal.is_empty() && !principal.contains(char::is_control);
            require(
                is_plain && !is_taken,
                "a principal is a name, other than `anonymous` or a key",
            )?;
            let hash = Hash::of(token.as_bytes());
            if let Some(Grant { principal: first, .. }) = self.tokens.get(&hash) {
                return refuse(format!(
                    "one token is listed twice, for {first} and for {principal}"
                ));
            }
            self.tokens.insert(hash, grant);
        }
        Ok(())
    }

    /// Reads the list of the keys that may read and write.
    pub fn read_authorized_keys(&mut self, file: &[u8]) -> Result<()> {
        let keys = serde_json::from_slice(without_bom(file));
        self.authorized =
            keys.map_err(|error| malformed(&error, "an array of public keys in hex"))?;
        Ok(())
    }

    /// A signature, or half of one, settles the matter: a token beside it is never consulted.
    pub fn identify(&self, presented: Presented, body: &[u8]) -> Result<Caller> {
        let Presented { pubkey, signature, authorization } = presented;
        if pubkey.or(signature).is_some() {
            let key: PublicKey = pubkey.unwrap_or_default().parse()?;
            require(
                key.signed(body, signature.unwrap_or_default()),
                "the request's signature does not verify",
            )?;
            let is_listed = self.authorized.contains(&key);
            let may_write = is_listed || self.open_to_any_key;
            require(
                may_write || self.public_reads,
                format!("this registry's operator has not listed the key {key}"),
            )?;
            return Ok(Caller {
                principal: key.to_string(),
                signer: Some(key),
                may_write,
                is_listed,
            });
        }
        let Some(authorization) = authorization else {
            require(self.public_reads, "this registry needs a signed request or a token")?;
            return Ok(Caller {
                principal: ANONYMOUS.to_owned(),
                signer: None,
                may_write: false,
                is_listed: false,
            });
        };
        let bearer = authorization
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match bearer.and_then(|(_, token)| self.tokens.get(&Hash::of(token.trim().as_bytes()))) {
            Some(Grant { principal, write }) => Ok(Caller {
                principal: principal.clone(),
                signer: None,
                may_write: *write,
                is_listed: true,
            }),
            None => refuse("the token is not known"),
        }
    }
}
