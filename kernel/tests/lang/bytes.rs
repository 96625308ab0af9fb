use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use oath_kernel::lang::*;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{deep, program};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn hash() -> impl Strategy<Value = Hash> {
    any::<[u8; 32]>().prop_map(Hash)
}

fn fields<S: Strategy>(item: S) -> impl Strategy<Value = Vec<(String, S::Value)>> {
    btree_map(any::<String>(), item, 0..3).prop_map(Vec::from_iter)
}

fn int() -> impl Strategy<Value = BigInt> {
    vec(any::<u8>(), 0..20).prop_map(|bytes| BigInt::from_signed_bytes_be(&bytes))
}

fn ty() -> BoxedStrategy<Ty> {
    let builtin = select(vec![Ty::Int, Ty::Bool, Ty::Rat, Ty::Float]);
    let tree = prop_oneof![builtin, any::<u32>().prop_map(Ty::Var)].prop_recursive(3, 8, 3, |ty| {
        prop_oneof![
            (ty.clone(), ty.clone()).prop_map(|(a, b)| Ty::Fun(a.into(), b.into())),
            (hash(), vec(ty.clone(), 0..3)).prop_map(|(hash, args)| Ty::Data(hash, args)),
            vec(ty.clone(), 0..3).prop_map(Ty::Rec),
            fields(ty).prop_map(Ty::Record),
        ]
    });
    tree.boxed()
}

fn term() -> impl Strategy<Value = Term> {
    let leaf = prop_oneof![
        any::<u32>().prop_map(Term::Var),
        int().prop_map(Term::Int),
        any::<bool>().prop_map(Term::Bool),
        (int(), 1..u64::MAX).prop_map(|(n, d)| Term::Rat(BigRational::new(n, d.into()).into())),
        any::<u64>().prop_map(|bits| Term::Float(Float::new(f64::from_bits(bits)))),
        (hash(), vec(ty(), 0..2)).prop_map(|(hash, tys)| Term::Ref(hash, tys)),
        vec(ty(), 0..2).prop_map(Term::SelfRef),
    ];
    let ty = ty();
    leaf.prop_recursive(4, 24, 3, move |term| {
        let (one, many) = (|| term.clone().prop_map(Arc::new), || vec(term.clone(), 0..3));
        let names =
            "+ - * / % neg < <= == and or not fp-eq to-rat to-float floor hmac-sha256 bytes-eq-ct";
        let prim =
            select(Vec::from_iter(names.split(' ').map(|name| Prim::from_name(name).unwrap())));
        prop_oneof![
            (ty.clone(), one()).prop_map(|(ty, body)| Term::Lam(ty, body)),
            (one(), one()).prop_map(|(f, a)| Term::App(f, a)),
            (ty.clone(), one(), one()).prop_map(|(ty, a, b)| Term::Let(ty, a, b)),
            (one(), one(), one()).prop_map(|(a, b, c)| Term::If(a, b, c)),
            (prim, many()).prop_map(|(prim, args)| Term::Prim(prim, args)),
            (hash(), any::<u32>(), vec(ty.clone(), 0..2), many())
                .prop_map(|(hash, index, tys, args)| Term::Ctor(hash, index, tys, args)),
            (hash(), one(), many()).prop_map(|(hash, value, arms)| Term::Match(hash, value, arms)),
            fields(term.clone()).prop_map(Term::Record),
            (one(), any::<String>()).prop_map(|(record, name)| Term::Field(record, name)),
        ]
    })
}

fn def() -> impl Strategy<Value = Def> {
    let prop = (vec(ty(), 0..3), term()).prop_map(|(binders, body)| Prop { binders, body });
    prop_oneof![
        (any::<u32>(), vec(vec(ty(), 0..3), 0..3))
            .prop_map(|(type_params, ctors)| Def::Data(Data { type_params, ctors })),
        (any::<u32>(), ty(), term(), vec(prop, 0..2)).prop_map(|(type_params, ty, body, props)| {
            Def::Func(Func { type_params, ty, body, props })
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn bytes_round_trip_and_no_prefix_decodes(def in def(), cut: Index) {
        let bytes = def.encode();
        prop_assert_eq!(Def::decode(&bytes), Ok(def));
        prop_assert!(Def::decode(&bytes[..cut.index(bytes.len())]).is_err());
    }
}

/// Whatever survives the decoder is canonical, and whatever then survives the gate is type-safe.
#[test]
fn no_one_byte_edit_gets_an_ill_typed_definition_through() {
    deep(|| {
        let (env, names) = program(
            "(defn sample [] [] {n Int q Rat}
               (let (f (-> Int Bool Int) (fn [(x Int) (b Bool)] (if b x (neg x))))
                 (match (id (list {a 2 b true} {a 300 b false}))
                   ((Nil) {n (floor 2.5f) q 1/2})
                   ((Cons r rest)
                     (match (Full (length rest) (first 3))
                       ((Empty) {n 0 q (to-rat 1)})
                       ((Full k g) {n (f (g k) (< k (. r a))) q (* 2/3 (to-rat 1.5f))}))))))",
        );
        let original = env.get(&names.hash("sample").unwrap()).unwrap().encode();
        let mut admitted = 0;
        for (at, byte) in (0..original.len()).flat_map(|at| (0..0x40).map(move |byte| (at, byte))) {
            let mut bytes = original.clone();
            bytes[at] = byte;
            let Ok(def) = Def::decode(&bytes) else { continue };
            assert_eq!(def.encode(), bytes);
            let mut env = env.clone();
            let Ok(hash) = env.add(def) else { continue };
            let func = env.func(&hash).unwrap();
            match eval(&env, &func.body, Some(hash), &[], 10_000) {
                Ok(value) => assert!(oath_syntax::value_to_term(&env, &value, &func.ty).is_some()),
                Err(error) => assert_ne!(error, EvalError::IllTyped, "{func:?}"),
            }
            admitted += usize::from(bytes != original);
        }
        assert!(admitted > 500, "only {admitted} edits reached the evaluator");
    });
}

fn from_hex(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

#[test]
fn a_function_has_the_documented_bytes() {
    let (env, names) = program("(defn drop [] [(n Int)] Int (- n -300) (prop p [] true))");
    let expected = "4f31 02 00000000 05 01 01 14 01 18 00000001 2d 00000002 10 00000000
                    11 01 00000002 012c 00000001 00000000 12 01";
    let hash = names.hash("drop").unwrap();
    assert_eq!(env.get(&hash).unwrap().encode(), from_hex(&expected.replace('\n', "")));
    assert_eq!(hash, Hash::of(&env.get(&hash).unwrap().encode()));
}

#[test]
fn the_decoder_refuses_all_but_the_canonical_form() {
    let constant = |term: &str| format!("4f31 02 00000000 01 {term} 00000000");
    for (bytes, problem) in [
        ("4f32 01 00000000 00000000".to_owned(), "not an O1"),
        ("4f31 03".to_owned(), "unknown kind"),
        ("4f31 01 00000000 00000000 00".to_owned(), "left over"),
        ("4f31 01 00000000 00000001 00000001 03".to_owned(), "unknown type tag"),
        ("4f31 01 00000000 ffffffff".to_owned(), "unexpected end"),
        (constant("11 00 ffffffff 01"), "unexpected end"),
        (constant("13"), "unknown term tag"),
        (constant("12 02"), "above 1"),
        (constant("11 02 00000001 01"), "above 1"),
        (constant("11 00 00000002 0001"), "leading zero"),
        (constant("11 01 00000000"), "negative zero"),
        (constant("1f 00 00000001 02 00 00000001 04"), "lowest terms"),
        (constant("1f 00 00000001 01 00 00000000"), "lowest terms"),
        (constant("1f 00 00000001 01 01 00000001 02"), "lowest terms"),
        (constant("1f 00 00000000 00 00000001 02"), "lowest terms"),
        (constant("20 fff8000000000000"), "NaN"),
        (constant("18 00000001 5e 00000000"), "unknown primitive"),
        (constant("1e 1200 00000001 ff"), "not UTF-8"),
        (constant("1d 00000002 00000001 62 1200 00000001 61 1200"), "out of order"),
        (constant("1d 00000002 00000001 61 1200 00000001 61 1200"), "out of order"),
    ] {
        let error = Def::decode(&from_hex(&bytes)).unwrap_err();
        assert!(error.problem.contains(problem), "{bytes}: {error}");
    }
}

#[test]
fn the_decoder_and_the_gate_share_one_nesting_limit() {
    deep(|| {
        let nested = |depth: usize| {
            let body =
                (1..depth).fold(Term::Bool(true), |term, _| Term::Prim(Prim::Not, vec![term]));
            Def::Func(Func { type_params: 0, ty: Ty::Bool, body, props: vec![] })
        };
        let deepest = Def::decode(&nested(MAX_NESTING).encode()).unwrap();
        assert!(Env::new().add(deepest).is_ok());
        let refusal = Def::decode(&nested(MAX_NESTING + 1).encode()).err();
        assert_eq!(refusal.unwrap().problem, "a term nested too deeply");
        assert_eq!(Env::new().add(nested(MAX_NESTING + 1)), Err(TypeError::TooDeep));

        let arrows = [from_hex("4f31 02 00000000"), vec![0x05; 5_000_000]].concat();
        assert_eq!(Def::decode(&arrows).unwrap_err().problem, "a type nested too deeply");
    });
}
