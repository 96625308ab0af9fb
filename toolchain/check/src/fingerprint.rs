//! Hashes that tell an edit to one definition from an edit to something that it uses.

use oath_kernel::lang::{Def, Env, Hash, Prop, Term, Ty};

/// Hashes a term with `spell` standing for each definition that it refers to.
pub struct Fingerprint<'a> {
    bytes: Vec<u8>,
    spell: &'a dyn Fn(&Hash) -> Vec<u8>,
}

impl<'a> Fingerprint<'a> {
    pub fn new(spell: &'a dyn Fn(&Hash) -> Vec<u8>) -> Self {
        Self { bytes: Vec::new(), spell }
    }

    /// A definition without its properties.
    pub fn body(mut self, def: &Def) -> Hash {
        match def {
            Def::Data(data) => {
                self.number(data.type_params as usize);
                data.ctors.iter().for_each(|fields| self.types(fields));
            }
            Def::Func(func) => {
                self.number(func.type_params as usize);
                self.ty(&func.ty);
                self.term(&func.body);
            }
        }
        Hash::of(&self.bytes)
    }

    pub fn prop(mut self, prop: &Prop) -> Hash {
        self.types(&prop.binders);
        self.term(&prop.body);
        Hash::of(&self.bytes)
    }

    fn number(&mut self, number: usize) {
        self.bytes.extend((number as u64).to_le_bytes());
    }

    fn part(&mut self, part: impl AsRef<[u8]>) {
        self.number(part.as_ref().len());
        self.bytes.extend(part.as_ref());
    }

    fn types(&mut self, types: &[Ty]) {
        self.number(types.len());
        types.iter().for_each(|ty| self.ty(ty));
    }

    fn ty(&mut self, ty: &Ty) {
        self.bytes.push(match ty {
            Ty::Int => b'i',
            Ty::Bool => b'b',
            Ty::Rat => b'q',
            Ty::Float => b'f',
            Ty::Var(_) => b'v',
            Ty::Fun(..) => b'>',
            Ty::Data(..) => b'd',
            Ty::Rec(_) => b's',
            Ty::Record(_) => b'r',
        });
        self.number(ty.children().count());
        match ty {
            Ty::Var(index) => self.number(*index as usize),
            Ty::Data(hash, _) => self.part((self.spell)(hash)),
            Ty::Record(fields) => fields.iter().for_each(|(name, _)| self.part(name)),
            _ => {}
        }
        ty.children().for_each(|ty| self.ty(ty));
    }

    fn term(&mut self, term: &Term) {
        for node in term.subterms() {
            let (tag, detail) = match node {
                Term::Var(index) => (b'v', index.to_le_bytes().into()),
                Term::Int(value) => (b'i', value.to_signed_bytes_le()),
                Term::Bool(value) => (b'b', vec![u8::from(*value)]),
                Term::Rat(value) => (b'q', value.to_string().into()),
                Term::Float(value) => (b'f', value.get().to_le_bytes().into()),
                Term::Lam(..) => (b'\\', Vec::new()),
                Term::App(..) => (b'@', Vec::new()),
                Term::Let(..) => (b'l', Vec::new()),
                Term::If(..) => (b'?', Vec::new()),
                Term::Prim(prim, _) => (b'p', prim.name().into()),
                Term::Ref(hash, _) => (b'd', (self.spell)(hash)),
                Term::SelfRef(_) => (b's', Vec::new()),
                Term::Ctor(hash, index, ..) => {
                    (b'c', [index.to_le_bytes().into(), (self.spell)(hash)].concat())
                }
                Term::Match(hash, ..) => (b'm', (self.spell)(hash)),
                Term::Record(_) => (b'r', Vec::new()),
                Term::Field(_, name) => (b'.', name.as_bytes().into()),
            };
            self.bytes.push(tag);
            self.part(detail);
            self.number(node.children().count());
            self.types(node.annotations());
            if let Term::Record(fields) = node {
                fields.iter().for_each(|(name, _)| self.part(name));
            }
        }
    }
}

/// What `prop` asks of its own function. Every other body that it reaches enters; no name does.
pub fn promise(env: &Env, prop: &Prop) -> Hash {
    Fingerprint::new(&|hash| env.code_hash(hash).unwrap_or(*hash).0.into()).prop(prop)
}

/// [`promise`], together with the `code` of the function that makes it.
pub fn meaning(env: &Env, code: Hash, prop: &Prop) -> Hash {
    Hash::of(&[code.0, promise(env, prop).0].concat())
}

/// `prop` with a blank for each other function that it mentions.
pub fn skeleton(env: &Env, prop: &Prop) -> Hash {
    Fingerprint::new(&|hash| env.data(hash).map(|_| hash.0.into()).unwrap_or_default()).prop(prop)
}
