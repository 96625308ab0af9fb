//! Draws values. Each test has a style, so that rare conditions such as sortedness still occur.

use num_rational::BigRational;
use oath_kernel::lang::{Float, Ty};
use oath_kernel::logic::{Expr, Op, Shape, Sort};

use super::machine::{Cell, Machine, Val, Vals};
use crate::terms::is_recursive;

/// SplitMix64. Verdicts depend on the stream, so it must never change under us.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// The stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next word.
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// A number below `bound`, which is positive.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.draw() % bound as u64) as usize
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }
}

#[derive(Clone, Copy)]
enum Ints {
    Between(i64, i64),
    /// Each is the last plus a step from this range, which sorts a list or a tree.
    Drifting(i64, i64),
    /// The program's own numbers and their neighbours.
    Constants,
}

/// Draws the values of one test.
pub struct Sampler<'a> {
    rng: &'a mut Rng,
    ints: Ints,
    last: i64,
    constants: &'a [Expr],
    /// What has been drawn, since many conditions need two things to be equal.
    drawn: Vec<(Sort, Val)>,
    /// The odds against repeating one of those.
    novelty: usize,
    /// If not zero, it picks some constructors to leave out, so that runs of the others occur.
    omitting: u64,
}

const LONG: usize = 32;

const FLOATS: [f64; 14] = {
    let (infinity, large) = (f64::INFINITY, 9_007_199_254_740_992.0);
    [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.1,
        0.5,
        3.0,
        1e-320,
        1e300,
        f64::MAX,
        large,
        infinity,
        -infinity,
        f64::NAN,
    ]
};

impl<'a> Sampler<'a> {
    /// Small numbers only.
    pub fn small(rng: &'a mut Rng) -> Self {
        Self {
            rng,
            ints: Ints::Between(-2, 4),
            last: 0,
            constants: &[],
            drawn: Vec::new(),
            novelty: 9,
            omitting: 0,
        }
    }

    /// A style picked at random. `constants` are the program's literals.
    pub fn varied(rng: &'a mut Rng, constants: &'a [Expr]) -> Self {
        let ints = match rng.below(12) {
            0 | 1 => Ints::Between(0, 1),
            2 | 3 => Ints::Between(0, 3),
            4 | 5 => Ints::Between(-2, 3),
            6 => Ints::Between(-9, 12),
            7 => Ints::Drifting(0, 1),
            8 => Ints::Drifting(1, 2),
            9 if rng.below(2) == 0 => Ints::Drifting(-2, -1),
            9 => Ints::Between(1, 6),
            _ if constants.is_empty() => Ints::Between(-1, 5),
            _ if rng.below(4) == 0 => {
                let [a, b] = [(); 2].map(|()| small_int(&constants[rng.below(constants.len())]));
                // A rate that is given in hundredths shows only on amounts well above a hundred.
                let is_wide = rng.below(2) == 0;
                if is_wide {
                    Ints::Between(0, 3 * a.abs().max(b.abs()))
                } else {
                    Ints::Between(a.min(b), a.max(b))
                }
            }
            _ => Ints::Constants,
        };
        let novelty = [4, 9, 1_000][rng.below(3)];
        let omitting = if rng.below(3) == 0 { rng.draw() } else { 0 };
        Self { ints, constants, novelty, omitting, ..Self::small(rng) }
    }

    /// Makes it repeat these Ints often.
    pub fn favour(&mut self, ints: &[Val]) {
        self.drawn.extend(ints.iter().map(|value| (Sort::int(), *value)));
        self.novelty = 2;
    }

    /// A value for each sort, each with at most `size` constructors along its own recursion.
    pub fn values(&mut self, machine: &mut Machine, sorts: &[Sort], size: usize) -> Vec<Val> {
        let value = |&sort: &Sort| {
            if self.rng.below(3) > 0 {
                self.last = self.rng.between(-2, 4);
            }
            let size = if self.rng.below(3) == 0 { size } else { self.rng.below(size + 1) };
            self.value(machine, sort, size)
        };
        sorts.iter().map(value).collect()
    }

    /// A value with at most `size` constructors along its own recursion.
    pub fn value(&mut self, machine: &mut Machine, sort: Sort, size: usize) -> Val {
        machine.work += 3;
        if !self.drawn.is_empty() && self.rng.below(self.novelty) == 0 {
            let start = self.rng.below(self.drawn.len());
            let mut earlier = self.drawn[start..].iter().chain(&self.drawn[..start]);
            if let Some((_, value)) = earlier.find(|(known, _)| *known == sort) {
                return *value;
            }
        }
        let value = match sort.shape() {
            Shape::Scalar => self.scalar(machine, sort),
            Shape::Arrow(_, result) => machine.intern(Cell::Random(self.rng.draw(), *result)),
            Shape::Data(_) => self.data(machine, sort, size),
        };
        self.drawn.push((sort, value));
        value
    }

    fn scalar(&mut self, machine: &mut Machine, sort: Sort) -> Val {
        if let Ints::Constants = self.ints
            && self.rng.below(4) > 0
            && let constant = &self.constants[self.rng.below(self.constants.len())]
            && constant.sort() == sort
        {
            let value = machine.literal(constant);
            let near = value.as_int().map(|n| match self.rng.below(8) {
                0 | 1 => n + 1,
                2 => n - 1,
                3 => -n,
                _ => n,
            });
            return near.and_then(Val::int).unwrap_or(value);
        }
        let n = match self.ints {
            Ints::Between(low, high) => self.rng.between(low, high),
            Ints::Drifting(low, high) => self.last + self.rng.between(low, high),
            Ints::Constants => self.rng.between(-1, 3),
        };
        self.last = n;
        let op = match sort.ty() {
            Ty::Int => return Val::int(n).unwrap_or(Val::UNDEFINED),
            Ty::Bool => return [Val::FALSE, Val::TRUE][self.rng.below(2)],
            Ty::Rat => Op::Rat(Box::new(BigRational::new(n.into(), self.rng.between(1, 4).into()))),
            _ if self.rng.below(2) == 0 => {
                Op::Float(Float::new(FLOATS[self.rng.below(FLOATS.len())]))
            }
            _ => Op::Float(Float::new(n as f64 / 10.0)),
        };
        machine.literal(&Expr::new(op, Vec::new()))
    }

    fn data(&mut self, machine: &mut Machine, sort: Sort, size: usize) -> Val {
        let layout = machine.layout(sort);
        let choices =
            if size == 0 || layout.growing.is_empty() { &layout.smallest } else { &layout.growing };
        let mut ctor = choices[self.rng.below(choices.len())];
        for _ in 0..6 {
            if choices.len() > 2 && self.omitting >> (ctor % 64) & 1 == 1 {
                ctor = choices[self.rng.below(choices.len())];
            }
        }
        let recurs = &layout.recurs[ctor];
        let (mut waiting, mut rest) =
            (recurs.iter().filter(|r| **r).count(), size.saturating_sub(1));
        // Where a long value is wanted, it may be one item that has to be long.
        let holds_list = |(field, recurs): (&Sort, &bool)| {
            !recurs && field.reachable().into_iter().any(is_recursive)
        };
        let is_nested = size >= LONG
            && sort.ctors()[ctor].iter().zip(recurs).any(holds_list)
            && self.rng.below(2) == 0;
        let mut fields = Vals::new();
        for (&field, &recurs) in sort.ctors()[ctor].iter().zip(recurs) {
            let share = if is_nested {
                if recurs { 0 } else { size }
            } else if recurs {
                waiting -= 1;
                let share = if waiting == 0 { rest } else { self.rng.below(rest + 1) };
                rest -= share;
                share
            } else if layout.growing.is_empty() {
                self.rng.below(size + 1)
            } else {
                self.rng.below(4)
            };
            fields.push(self.value(machine, field, share));
        }
        machine.construct(ctor, &fields)
    }
}

/// The value of an Int literal, or zero where arithmetic on it could overflow.
pub fn small_int(literal: &Expr) -> i64 {
    let Op::Int(n) = literal.op() else { return 0 };
    i64::try_from(n).ok().filter(|n| n.unsigned_abs() < 1 << 48).unwrap_or(0)
}

/// Which of a datatype's constructors and fields make a value grow.
pub(super) struct Layout {
    pub recurs: Vec<Vec<bool>>,
    pub growing: Vec<usize>,
    smallest: Vec<usize>,
}

impl Layout {
    pub(super) fn of(sort: Sort) -> Self {
        let mut group = sort.reachable();
        group.retain(|other| other.reachable().contains(&sort));
        let in_group = |field: &Sort| group.contains(field);
        let recurs: Vec<Vec<bool>> =
            sort.ctors().iter().map(|fields| fields.iter().map(in_group).collect()).collect();
        let ctors = 0..recurs.len();
        let growing = ctors.clone().filter(|&ctor| recurs[ctor].contains(&true)).collect();
        // The constructors that first become possible, as the group's sorts gain values in turn.
        let mut inhabited: Vec<Sort> = Vec::new();
        loop {
            let possible = |fields: &Vec<Sort>| {
                fields.iter().all(|f| !group.contains(f) || inhabited.contains(f))
            };
            let smallest: Vec<usize> =
                ctors.clone().filter(|&c| possible(&sort.ctors()[c])).collect();
            if !smallest.is_empty() || recurs.is_empty() {
                return Self { recurs, growing, smallest };
            }
            inhabited =
                group.iter().filter(|other| other.ctors().iter().any(possible)).copied().collect();
        }
    }
}

impl Machine {
    /// The least value of a sort.
    pub fn simplest(&mut self, sort: Sort) -> Val {
        let op = match (sort.shape(), sort.ty()) {
            (Shape::Arrow(_, result), _) => {
                let result = self.simplest(*result);
                return self.intern(Cell::Constant(result));
            }
            (Shape::Data(ctors), _) => {
                let ctor = self.layout(sort).smallest[0];
                let fields: Vals = ctors[ctor].iter().map(|field| self.simplest(*field)).collect();
                return self.construct(ctor, &fields);
            }
            (_, Ty::Int) => Op::Int(0.into()),
            (_, Ty::Bool) => Op::Bool(false),
            (_, Ty::Rat) => Op::Rat(Box::default()),
            _ => Op::Float(Float::new(0.0)),
        };
        self.literal(&Expr::new(op, Vec::new()))
    }
}
