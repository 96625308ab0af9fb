//! Reads O1 strictly: whatever is accepted encodes back to the same bytes.

use std::sync::Arc;

use num_bigint::{BigInt, Sign};
use num_rational::BigRational;

use super::check::{is_canonical_rat, is_sorted};
use super::encode::MAGIC;
use super::{Data, Def, Float, Func, Hash, MAX_NESTING, MAX_TYPE_SIZE, Prim, Prop, Term, Ty};

/// Why some bytes are not a definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at byte {offset}")]
pub struct DecodeError {
    /// How far the decoder had read.
    pub offset: usize,
    /// What it found.
    pub problem: &'static str,
}

type Result<T> = std::result::Result<T, DecodeError>;

impl Def {
    /// Reads O1 bytes. The result is not yet type-checked.
    pub fn decode(bytes: &[u8]) -> Result<Def> {
        let mut input = Reader { bytes, offset: 0 };
        let magic = input.take(MAGIC.len())?;
        input.require(magic == MAGIC, "not an O1 object")?;
        let def = match input.byte()? {
            0x01 => Def::Data(Data {
                type_params: input.u32()?,
                ctors: input.list(|input| input.tys(0))?,
            }),
            0x02 => Def::Func(Func {
                type_params: input.u32()?,
                ty: input.ty(0)?,
                body: input.term(0)?,
                props: input
                    .list(|input| Ok(Prop { binders: input.tys(0)?, body: input.term(0)? }))?,
            }),
            _ => return Err(input.error("unknown kind of definition")),
        };
        input.require(input.offset == bytes.len(), "bytes left over")?;
        Ok(def)
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn error(&self, problem: &'static str) -> DecodeError {
        DecodeError { offset: self.offset, problem }
    }

    fn require(&self, holds: bool, problem: &'static str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(problem)) }
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.offset..].get(..count).ok_or(self.error("unexpected end"))?;
        self.offset += count;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    fn flag(&mut self) -> Result<bool> {
        let byte = self.byte()?;
        self.require(byte <= 1, "a truth value or sign above 1")?;
        Ok(byte == 1)
    }

    fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    fn hash(&mut self) -> Result<Hash> {
        self.array().map(Hash)
    }

    fn counted_bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.u32()?;
        self.take(count as usize)
    }

    fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.counted_bytes()?).map_err(|_| self.error("text that is not UTF-8"))
    }

    fn big(&mut self) -> Result<BigInt> {
        let negative = self.flag()?;
        let magnitude = self.counted_bytes()?;
        let minimal = magnitude.first().map_or(!negative, |first| *first != 0);
        self.require(minimal, "an integer with a leading zero, or a negative zero")?;
        Ok(BigInt::from_bytes_be(if negative { Sign::Minus } else { Sign::Plus }, magnitude))
    }

    fn rat(&mut self) -> Result<Term> {
        let rat = BigRational::new_raw(self.big()?, self.big()?);
        self.require(is_canonical_rat(&rat), "a rational that is too long or not in lowest terms")?;
        Ok(Term::Rat(Box::new(rat)))
    }

    fn float(&mut self) -> Result<Term> {
        let bits = u64::from_be_bytes(self.array()?);
        let float = Float::new(f64::from_bits(bits));
        self.require(float.get().to_bits() == bits, "a NaN other than the canonical one")?;
        Ok(Term::Float(float))
    }

    /// Grows only as items arrive, so a false count costs nothing.
    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.u32()? {
            items.push(read(self)?);
        }
        items.shrink_to_fit();
        Ok(items)
    }

    fn fields<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<(String, T)>> {
        let fields = self.list(|input| Ok((input.text()?.to_owned(), read(input)?)))?;
        self.require(is_sorted(&fields), "record fields out of order")?;
        Ok(fields)
    }

    fn tys(&mut self, above: usize) -> Result<Vec<Ty>> {
        self.list(|input| input.ty(above))
    }

    fn ty(&mut self, above: usize) -> Result<Ty> {
        self.require(above < MAX_TYPE_SIZE, "a type nested too deeply")?;
        let depth = above + 1;
        Ok(match self.byte()? {
            0x01 => Ty::Int,
            0x02 => Ty::Bool,
            0x04 => Ty::Var(self.u32()?),
            0x05 => Ty::Fun(Box::new(self.ty(depth)?), Box::new(self.ty(depth)?)),
            0x06 => Ty::Data(self.hash()?, self.tys(depth)?),
            0x07 => Ty::Rec(self.tys(depth)?),
            0x08 => Ty::Record(self.fields(|input| input.ty(depth))?),
            0x09 => Ty::Rat,
            0x0A => Ty::Float,
            _ => return Err(self.error("unknown type tag")),
        })
    }

    fn shared(&mut self, above: usize) -> Result<Arc<Term>> {
        self.term(above).map(Arc::new)
    }

    fn terms(&mut self, above: usize) -> Result<Vec<Term>> {
        self.list(|input| input.term(above))
    }

    fn term(&mut self, above: usize) -> Result<Term> {
        self.require(above < MAX_NESTING, "a term nested too deeply")?;
        let depth = above + 1;
        Ok(match self.byte()? {
            0x10 => Term::Var(self.u32()?),
            0x11 => Term::Int(self.big()?),
            0x12 => Term::Bool(self.flag()?),
            0x14 => Term::Lam(self.ty(0)?, self.shared(depth)?),
            0x15 => Term::App(self.shared(depth)?, self.shared(depth)?),
            0x16 => Term::Let(self.ty(0)?, self.shared(depth)?, self.shared(depth)?),
            0x17 => Term::If(self.shared(depth)?, self.shared(depth)?, self.shared(depth)?),
            0x18 => {
                let prim = Prim::from_name(self.text()?).ok_or(self.error("unknown primitive"))?;
                Term::Prim(prim, self.terms(depth)?)
            }
            0x19 => Term::Ref(self.hash()?, self.tys(0)?),
            0x1A => Term::SelfRef(self.tys(0)?),
            0x1B => Term::Ctor(self.hash()?, self.u32()?, self.tys(0)?, self.terms(depth)?),
            0x1C => Term::Match(self.hash()?, self.shared(depth)?, self.terms(depth)?),
            0x1D => Term::Record(self.fields(|input| input.term(depth))?),
            0x1E => Term::Field(self.shared(depth)?, self.text()?.to_owned()),
            0x1F => self.rat()?,
            0x20 => self.float()?,
            _ => return Err(self.error("unknown term tag")),
        })
    }
}
