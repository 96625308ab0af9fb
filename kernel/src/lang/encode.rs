//! Writes O1, the one byte form of a definition, whose digest is its hash.

use num_bigint::{BigInt, Sign};

use super::{Def, Func, Hash, Prop, Term, Ty};

pub(super) const MAGIC: &[u8] = b"O1";

impl Def {
    /// The O1 bytes, magic included.
    pub fn encode(&self) -> Vec<u8> {
        written(&|hash| *hash, |out| match self {
            Def::Data(data) => {
                out.raw(MAGIC).tag(0x01).u32(data.type_params);
                out.list(&data.ctors, |out, fields| out.tys(fields))
            }
            Def::Func(func) => out.func(func, &func.props),
        })
    }

    /// The digest of the O1 bytes.
    pub fn hash(&self) -> Hash {
        Hash::of(&self.encode())
    }
}

impl Prop {
    /// The bytes that stand for this property inside a definition.
    pub fn encode(&self) -> Vec<u8> {
        written(&|hash| *hash, |out| out.prop(self))
    }
}

impl Term {
    /// The bytes that stand for this term inside a definition.
    pub fn encode(&self) -> Vec<u8> {
        written(&|hash| *hash, |out| out.term(self))
    }
}

impl Ty {
    /// The bytes that stand for this type inside a definition.
    pub fn encode(&self) -> Vec<u8> {
        written(&|hash| *hash, |out| out.ty(self))
    }
}

/// The hash of `func` without its properties, and with each callee renamed by `callee`.
pub(super) fn code_hash(func: &Func, callee: &dyn Fn(&Hash) -> Hash) -> Hash {
    Hash::of(&written(callee, |out| out.func(func, &[])))
}

fn written<'a>(
    callee: &'a dyn Fn(&Hash) -> Hash,
    write: impl for<'w> FnOnce(&'w mut Writer<'a>) -> &'w mut Writer<'a>,
) -> Vec<u8> {
    let mut out = Writer { bytes: Vec::new(), callee };
    write(&mut out);
    out.bytes
}

struct Writer<'a> {
    bytes: Vec<u8>,
    callee: &'a dyn Fn(&Hash) -> Hash,
}

impl Writer<'_> {
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    fn tag(&mut self, tag: u8) -> &mut Self {
        self.raw(&[tag])
    }

    fn u32(&mut self, n: u32) -> &mut Self {
        self.raw(&n.to_be_bytes())
    }

    fn count(&mut self, count: usize) -> &mut Self {
        self.u32(u32::try_from(count).expect("sources and objects are smaller than 4 GiB"))
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).raw(text.as_bytes())
    }

    fn big(&mut self, n: &BigInt) -> &mut Self {
        let (sign, magnitude) = n.to_bytes_be();
        let magnitude = if sign == Sign::NoSign { &[] } else { &magnitude[..] };
        self.tag(u8::from(sign == Sign::Minus)).count(magnitude.len()).raw(magnitude)
    }

    fn list<T>(
        &mut self,
        items: &[T],
        write: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        items.iter().fold(self.count(items.len()), write)
    }

    fn tys(&mut self, tys: &[Ty]) -> &mut Self {
        self.list(tys, Self::ty)
    }

    fn terms(&mut self, terms: &[Term]) -> &mut Self {
        self.list(terms, Self::term)
    }

    fn func(&mut self, func: &Func, props: &[Prop]) -> &mut Self {
        self.raw(MAGIC).tag(0x02).u32(func.type_params);
        self.ty(&func.ty).term(&func.body).list(props, Self::prop)
    }

    fn prop(&mut self, prop: &Prop) -> &mut Self {
        self.tys(&prop.binders).term(&prop.body)
    }

    fn ty(&mut self, ty: &Ty) -> &mut Self {
        match ty {
            Ty::Int => self.tag(0x01),
            Ty::Bool => self.tag(0x02),
            Ty::Var(index) => self.tag(0x04).u32(*index),
            Ty::Fun(from, to) => self.tag(0x05).ty(from).ty(to),
            Ty::Data(hash, args) => self.tag(0x06).raw(&hash.0).tys(args),
            Ty::Rec(args) => self.tag(0x07).tys(args),
            Ty::Record(fields) => {
                self.tag(0x08).list(fields, |out, (name, ty)| out.text(name).ty(ty))
            }
            Ty::Rat => self.tag(0x09),
            Ty::Float => self.tag(0x0A),
        }
    }

    fn term(&mut self, term: &Term) -> &mut Self {
        match term {
            Term::Var(index) => self.tag(0x10).u32(*index),
            Term::Int(n) => self.tag(0x11).big(n),
            Term::Bool(truth) => self.tag(0x12).tag(u8::from(*truth)),
            Term::Lam(ty, body) => self.tag(0x14).ty(ty).term(body),
            Term::App(function, arg) => self.tag(0x15).term(function).term(arg),
            Term::Let(ty, value, body) => self.tag(0x16).ty(ty).term(value).term(body),
            Term::If(test, yes, no) => self.tag(0x17).term(test).term(yes).term(no),
            Term::Prim(prim, args) => self.tag(0x18).text(prim.name()).terms(args),
            Term::Ref(hash, tys) => {
                let hash = (self.callee)(hash);
                self.tag(0x19).raw(&hash.0).tys(tys)
            }
            Term::SelfRef(tys) => self.tag(0x1A).tys(tys),
            Term::Ctor(hash, index, tys, fields) => {
                self.tag(0x1B).raw(&hash.0).u32(*index).tys(tys).terms(fields)
            }
            Term::Match(hash, value, arms) => self.tag(0x1C).raw(&hash.0).term(value).terms(arms),
            Term::Record(fields) => {
                self.tag(0x1D).list(fields, |out, (name, term)| out.text(name).term(term))
            }
            Term::Field(record, name) => self.tag(0x1E).term(record).text(name),
            Term::Rat(rat) => self.tag(0x1F).big(rat.numer()).big(rat.denom()),
            Term::Float(float) => self.tag(0x20).raw(&float.get().to_bits().to_be_bytes()),
        }
    }
}
