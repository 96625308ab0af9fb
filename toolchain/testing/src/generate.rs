//! Makes the inputs of a test case. The order of draws is part of the format: upstream's tester
//! must get the same inputs from the same hash.

use num_rational::BigRational;
use oath_kernel::lang::{Env, Generated, Hash, Ty, Value};

/// Wide recursive constructors grow exponentially with size, so one case is capped.
const MAX_VALUES: u32 = 1_000_000;
const SPECIAL_FLOATS: [f64; 9] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// Why a case has no inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GenerateError {
    /// Every constructor of this datatype mentions it.
    #[error("no base-case constructor for {}; cannot generate finite values", .0.short())]
    NoBaseCase(Hash),
    /// The inputs passed the cap on their size.
    #[error("the generated inputs hold more than {MAX_VALUES} values")]
    TooLarge,
    /// A binder's type is not closed, which the gate refuses.
    #[error("cannot generate values of a type variable")]
    OpenType,
}

type Result<T = Value> = std::result::Result<T, GenerateError>;

/// The inputs of case `case` of property `prop` of the definition whose hash is `seed`.
pub fn inputs(
    env: &Env,
    seed: Hash,
    prop: usize,
    case: usize,
    binders: &[Ty],
) -> Result<Vec<Value>> {
    let seed = seed.0[..8].iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let state = seed ^ (prop as u64) << 32 ^ (case as u64).wrapping_mul(0xD1B5_4A32_D192_ED03);
    let mut generator = Generator { env, state, made: 0 };
    binders.iter().map(|ty| generator.value(ty, case % 8)).collect()
}

struct Generator<'a> {
    env: &'a Env,
    state: u64,
    made: u32,
}

impl Generator<'_> {
    /// One SplitMix64 draw, modulo `bound`.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let a = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let b = (a ^ a >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((b ^ b >> 31) % bound as u64) as usize
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }

    fn value(&mut self, ty: &Ty, size: usize) -> Result {
        self.made += 1;
        if self.made > MAX_VALUES {
            return Err(GenerateError::TooLarge);
        }
        Ok(match ty {
            Ty::Bool => Value::Bool(self.below(2) == 0),
            Ty::Int => Value::Int(if self.below(4) == 0 {
                self.between(-2, 2)
            } else {
                self.between(-20, 20)
            }),
            Ty::Rat => {
                Value::rat(BigRational::new(self.between(-8, 8).into(), self.between(1, 5).into()))
            }
            Ty::Float => Value::float(match self.below(4) {
                0 => SPECIAL_FLOATS[self.below(SPECIAL_FLOATS.len())],
                _ => self.between(-8, 8) as f64 / self.between(1, 4) as f64,
            }),
            Ty::Record(fields) => {
                let fields =
                    fields.iter().map(|(name, ty)| Ok((name.clone(), self.value(ty, size)?)));
                Value::record(fields.collect::<Result<_>>()?)
            }
            Ty::Fun(from, to) => Value::generated(self.function(from, to, size)?),
            Ty::Data(hash, args) => self.data(*hash, args, size)?,
            Ty::Var(_) | Ty::Rec(_) => return Err(GenerateError::OpenType),
        })
    }

    fn function(&mut self, from: &Ty, to: &Ty, size: usize) -> Result<Generated> {
        if (from, to) == (&Ty::Int, &Ty::Int) {
            match self.below(4) {
                0 => return Ok(Generated::Identity),
                1 | 2 => return Ok(Generated::Affine(self.between(-3, 3), self.between(-10, 10))),
                _ => {}
            }
        }
        let entries =
            (0..=self.below(3)).map(|_| Ok((self.value(from, size)?, self.value(to, size)?)));
        Ok(Generated::Table(entries.collect::<Result<_>>()?, self.value(to, size)?))
    }

    fn data(&mut self, hash: Hash, args: &[Ty], size: usize) -> Result {
        let ctors = &self.env.data(&hash).ok_or(GenerateError::OpenType)?.ctors;
        let ctor = if size > 0 {
            self.below(ctors.len())
        } else {
            let is_leaf =
                |&ctor: &usize| !ctors[ctor].iter().any(|field| mentions(field, hash, args));
            let leaves: Vec<_> = (0..ctors.len()).filter(is_leaf).collect();
            if leaves.is_empty() {
                return Err(GenerateError::NoBaseCase(hash));
            }
            leaves[self.below(leaves.len())]
        };
        let types = self.env.ctor_fields(&hash, ctor, args).ok_or(GenerateError::OpenType)?;
        let fields = types
            .iter()
            .map(|ty| self.value(ty, size.saturating_sub(1)))
            .collect::<Result<Vec<_>>>()?;
        Ok(Value::data(hash, ctor as u32, fields))
    }
}

/// Whether `data` occurs in its own field type `ty`, once `args` stand for the type parameters.
fn mentions(ty: &Ty, data: Hash, args: &[Ty]) -> bool {
    match ty {
        Ty::Rec(_) => true,
        Ty::Data(hash, _) if *hash == data => true,
        Ty::Var(index) => args.get(*index as usize).is_some_and(|arg| mentions(arg, data, &[])),
        _ => ty.children().any(|ty| mentions(ty, data, args)),
    }
}

#[cfg(test)]
mod tests {
    use oath_kernel::lang::{Data, Def};

    use super::*;

    #[test]
    fn the_published_vector_is_reproduced() {
        let seed = format!("{:0<64}", "84371978c0cb5f7f").parse().unwrap();
        let binders = [Ty::Fun(Box::new(Ty::Int), Box::new(Ty::Int)), Ty::Bool];
        let expected = vec![Value::generated(Generated::Affine(-3, 1)), Value::Bool(true)];
        assert_eq!(inputs(&Env::new(), seed, 0, 1, &binders), Ok(expected));
    }

    #[test]
    fn a_box_in_a_box_has_no_leaf() {
        let mut env = Env::new();
        let hash =
            env.add(Def::Data(Data { type_params: 1, ctors: vec![vec![Ty::Var(0)]] })).unwrap();
        let once = Ty::Data(hash, vec![Ty::Int]);
        let twice = Ty::Data(hash, vec![once.clone()]);
        assert!(inputs(&env, hash, 0, 0, &[once]).is_ok());
        assert_eq!(inputs(&env, hash, 0, 0, &[twice]), Err(GenerateError::NoBaseCase(hash)));
    }

    #[test]
    fn a_very_wide_datatype_is_given_up_on() {
        let mut env = Env::new();
        let wide = vec![Ty::Rec(vec![]); 40];
        let ctors = vec![vec![], wide.clone(), wide.clone(), wide];
        let hash = env.add(Def::Data(Data { type_params: 0, ctors })).unwrap();
        let mut largest =
            (7..200).step_by(8).map(|case| inputs(&env, hash, 0, case, &[Ty::Data(hash, vec![])]));
        assert!(largest.any(|inputs| inputs == Err(GenerateError::TooLarge)));
    }
}
