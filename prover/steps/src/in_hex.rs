//! Writes the kernel's types and terms as the hex of the O1 bytes of a definition that holds them.

use oath_kernel::lang::{Data, Def, Func, Hash, Term, Ty};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

fn read<'a, D: Deserializer<'a>, T>(from: D, part: fn(Def) -> Option<T>) -> Result<T, D::Error> {
    let bytes = hex::decode(String::deserialize(from)?).map_err(Error::custom)?;
    let def = Def::decode(&bytes).map_err(Error::custom)?;
    part(def).ok_or_else(|| Error::custom("it is another kind of definition"))
}

pub mod term {
    use super::*;

    pub fn serialize<S: Serializer>(term: &Term, to: S) -> Result<S::Ok, S::Error> {
        let func = Func { type_params: 0, ty: Ty::Bool, body: term.clone(), props: Vec::new() };
        hex::encode(Def::Func(func).encode()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Term, D::Error> {
        read(from, |def| if let Def::Func(func) = def { Some(func.body) } else { None })
    }
}

pub mod types {
    use super::*;

    pub fn serialize<S: Serializer>(types: &[Ty], to: S) -> Result<S::Ok, S::Error> {
        let data = Data { type_params: 0, ctors: vec![types.to_vec()] };
        hex::encode(Def::Data(data).encode()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<Ty>, D::Error> {
        read(from, |def| if let Def::Data(mut data) = def { data.ctors.pop() } else { None })
    }
}

pub mod hash {
    use super::*;

    pub fn serialize<S: Serializer>(hash: &Option<Hash>, to: S) -> Result<S::Ok, S::Error> {
        hash.map(|hash| hash.to_string()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Option<Hash>, D::Error> {
        Option::<String>::deserialize(from)?
            .map(|text| text.parse().map_err(Error::custom))
            .transpose()
    }
}
