//! Terms are built by hand here, since the elaborator would refuse them first.

use std::sync::Arc;

use num_rational::BigRational;
use oath_kernel::lang::*;

use crate::program;

const TRUE: Term = Term::Bool(true);

fn int(n: i64) -> Term {
    Term::Int(n.into())
}

fn fun(from: Ty, to: Ty) -> Ty {
    Ty::Fun(from.into(), to.into())
}

fn constant(ty: Ty, body: Term) -> Func {
    Func { type_params: 0, ty, body, props: vec![] }
}

fn named<T>(fields: impl IntoIterator<Item = (&'static str, T)>) -> Vec<(String, T)> {
    fields.into_iter().map(|(name, item)| (name.to_owned(), item)).collect()
}

#[track_caller]
fn assert_refused(env: &Env, def: Def, reason: &str) {
    let mut env = env.clone();
    let error = env.add(def.clone()).expect_err(&format!("{def:?} was admitted")).to_string();
    assert!(error.contains(reason), "{def:?}: {error}");
    assert!(env.get(&def.hash()).is_none());
}

#[test]
fn ill_typed_terms_are_refused() {
    let (env, names) = program("");
    let [list, tree, id] = ["List", "Tree", "id"].map(|name| names.hash(name).unwrap());
    let nil = |ty| Term::Ctor(list, 0, vec![ty], vec![]);
    let on_list = |arms| Term::Match(list, nil(Ty::Int).into(), arms);
    let lam = || Term::Lam(Ty::Int, Term::Var(0).into());
    let prim = |prim, args: &[Term]| Term::Prim(prim, args.to_vec());
    let rat = |n: i64, d: i64| Term::Rat(BigRational::new_raw(n.into(), d.into()).into());
    let holder = || Term::Record(named([("f", lam())]));
    for (term, reason) in [
        (Term::Var(0), "variable is out of scope"),
        (Term::Var(u32::MAX), "variable is out of scope"),
        (Term::Let(Ty::Int, Term::Var(0).into(), int(0).into()), "variable is out of scope"),
        (Term::App(lam().into(), Term::Var(0).into()), "variable is out of scope"),
        (Term::Let(Ty::Int, TRUE.into(), int(0).into()), "wrong type"),
        (Term::App(lam().into(), TRUE.into()), "wrong type"),
        (Term::App(int(1).into(), int(1).into()), "only a function"),
        (Term::If(int(1).into(), int(1).into(), int(1).into()), "wrong type"),
        (Term::If(TRUE.into(), int(1).into(), TRUE.into()), "wrong type"),
        (Term::Lam(Ty::Var(0), TRUE.into()), "type variable"),
        (Term::Lam(Ty::Rec(vec![]), TRUE.into()), "out of place"),
        (Term::Lam(Ty::Data(list, vec![]), TRUE.into()), "number of type arguments"),
        (Term::Lam(Ty::Data(id, vec![Ty::Int]), TRUE.into()), "of another kind"),
        (Term::Lam(Ty::Record(named([("b", Ty::Int), ("a", Ty::Int)])), TRUE.into()), "order"),
        (Term::Ref(Hash([7; 32]), vec![]), "missing"),
        (Term::Ref(list, vec![Ty::Int]), "of another kind"),
        (Term::Ref(id, vec![]), "number of type arguments"),
        (Term::Ref(id, vec![Ty::Var(0)]), "type variable"),
        (Term::SelfRef(vec![Ty::Int]), "number of type arguments"),
        (nil(Ty::Var(0)), "type variable"),
        (Term::Ctor(list, 0, vec![], vec![]), "number of type arguments"),
        (Term::Ctor(list, 2, vec![Ty::Int], vec![]), "no such constructor"),
        (Term::Ctor(list, 0, vec![Ty::Int], vec![int(1)]), "number of fields"),
        (Term::Ctor(list, 1, vec![Ty::Int], vec![int(1)]), "number of fields"),
        (Term::Ctor(list, 1, vec![Ty::Int], vec![int(1), nil(Ty::Bool)]), "wrong type"),
        (on_list(vec![]), "one arm for each"),
        (on_list(vec![int(0)]), "one arm for each"),
        (on_list(vec![int(0); 3]), "one arm for each"),
        (on_list(vec![int(0), Term::Var(0)]), "wrong type"),
        (on_list(vec![Term::Var(0), int(0)]), "variable is out of scope"),
        (Term::Match(tree, nil(Ty::Int).into(), vec![int(0); 2]), "another type"),
        (Term::Record(named([("a", TRUE), ("a", int(1))])), "order"),
        (Term::Field(holder().into(), "g".into()), "no such field"),
        (Term::Field(int(1).into(), "f".into()), "only a record"),
        (rat(2, 4), "lowest terms"),
        (rat(1, 0), "lowest terms"),
        (rat(1, -2), "lowest terms"),
        (prim(Prim::Add, &[int(1)]), "operands"),
        (prim(Prim::Add, &[int(1), int(1), int(1)]), "operands"),
        (prim(Prim::Add, &[int(1), rat(1, 2)]), "operands"),
        (prim(Prim::Lt, &[TRUE, TRUE]), "operands"),
        (prim(Prim::Rem, &[rat(1, 2), rat(1, 2)]), "operands"),
        (prim(Prim::And, &[TRUE, int(1)]), "operands"),
        (prim(Prim::Eq, &[TRUE, int(1)]), "operands"),
        (prim(Prim::Eq, &[lam(), lam()]), "operands"),
        (prim(Prim::Eq, &[holder(), holder()]), "operands"),
        (prim(Prim::Eq, &[nil(fun(Ty::Int, Ty::Int)), nil(fun(Ty::Int, Ty::Int))]), "operands"),
        (prim(Prim::FpEq, &[int(1), int(1)]), "operands"),
        (prim(Prim::Floor, &[int(1)]), "operands"),
        (prim(Prim::ToRat, &[rat(1, 2)]), "operands"),
        (prim(Prim::BytesEqCt, &[nil(Ty::Bool), nil(Ty::Bool)]), "operands"),
    ] {
        // The term's own type is thrown away, so that only its own fault can refuse it.
        let body = Term::Field(Term::Record(named([("a", TRUE), ("b", term)])).into(), "a".into());
        assert_refused(&env, Def::Func(constant(Ty::Bool, body)), reason);
    }
}

#[test]
fn ill_typed_signatures_and_properties_are_refused() {
    let env = Env::new();
    let identity = Func {
        type_params: 2,
        ..constant(fun(Ty::Var(0), Ty::Var(0)), Term::Lam(Ty::Var(0), Term::Var(0).into()))
    };
    let hash = env.clone().add(Def::Func(identity.clone())).unwrap();
    assert!(env.get(&hash).is_none(), "clones are independent");
    let claiming = |binders, body| Func { props: vec![Prop { binders, body }], ..identity.clone() };
    let generic_call = Term::App(Term::SelfRef(vec![Ty::Bool, Ty::Var(1)]).into(), TRUE.into());
    for (func, reason) in [
        (Func { ty: fun(Ty::Var(0), Ty::Var(1)), ..identity.clone() }, "wrong type"),
        (Func { type_params: 0, ..identity.clone() }, "type variable"),
        (Func { type_params: u32::MAX, ..identity.clone() }, "too large"),
        (constant(Ty::Rec(vec![]), Term::SelfRef(vec![])), "out of place"),
        (claiming(vec![], int(1)), "wrong type"),
        (claiming(vec![], Term::Var(0)), "variable is out of scope"),
        (claiming(vec![Ty::Var(0)], TRUE), "type variable"),
        (claiming(vec![], generic_call), "type variable"),
    ] {
        assert_refused(&env, Def::Func(func), reason);
    }
}

#[test]
fn datatypes_must_be_well_formed_and_strictly_positive() {
    let (env, names) =
        program("(data Sink [a] (Sink (-> a Int))) (data Sinks [a] (Sinks (Sink a)))");
    let applied = |name, arg| Ty::Data(names.hash(name).unwrap(), vec![arg]);
    let rec = || Ty::Rec(vec![Ty::Var(0)]);
    let with = |fields| Def::Data(Data { type_params: 1, ctors: vec![vec![], fields] });
    assert_refused(&env, Def::Data(Data { type_params: 0, ctors: vec![] }), "needs a constructor");
    for (fields, reason) in [
        (vec![Ty::Var(1)], "type variable"),
        (vec![Ty::Rec(vec![])], "wrong arguments"),
        (vec![Ty::Rec(vec![Ty::Var(1)])], "type variable"),
        (vec![fun(rec(), Ty::Int)], "negative"),
        (vec![fun(applied("List", rec()), Ty::Int)], "negative"),
        (vec![Ty::Record(named([("f", fun(rec(), Ty::Int))]))], "negative"),
        (vec![applied("Sink", rec())], "negative"),
        (vec![applied("Sinks", rec())], "negative"),
        (vec![Ty::Rec(vec![fun(rec(), Ty::Int)])], "negative"),
        (vec![fun(Ty::Var(0), Ty::Int), Ty::Rec(vec![rec()])], "negative"),
    ] {
        assert_refused(&env, with(fields), reason);
    }
    for field in [applied("List", rec()), fun(Ty::Int, rec()), Ty::Rec(vec![rec()])] {
        assert!(env.clone().add(with(vec![field])).is_ok());
    }
}

#[test]
fn a_type_that_doubles_at_every_match_is_refused() {
    let mut env = Env::new();
    let doubled = Ty::Record(named([("a", Ty::Var(0)), ("b", Ty::Var(0))]));
    let data = Data { type_params: 1, ctors: vec![vec![Ty::Rec(vec![doubled])]] };
    let hash = env.add(Def::Data(data)).unwrap();
    let body = (0..100).fold(TRUE, |arm, _| Term::Match(hash, Term::Var(0).into(), vec![arm]));
    let ty = Ty::Data(hash, vec![Ty::Int]);
    let func = constant(fun(ty.clone(), Ty::Bool), Term::Lam(ty, Arc::new(body)));
    assert_eq!(env.add(Def::Func(func)), Err(TypeError::TypeTooLarge));
}

#[test]
fn code_hashes_ignore_properties_and_nothing_else() {
    let version = |body: &str, prop: &str| {
        let (env, names) =
            program(&format!("(defn f [] [] Int {body} {prop}) (defn g [] [] Int f)"));
        let hash = names.hash("g").unwrap();
        let code = env.code_hash(&hash).unwrap();
        assert_eq!(env.by_code(&code), Some(hash));
        (hash, code)
    };
    let (plain, claimed, changed) =
        (version("1", ""), version("1", "(prop p [] true)"), version("2", ""));
    assert_ne!(plain.0, claimed.0);
    assert_eq!(plain.1, claimed.1);
    assert_ne!(plain.1, changed.1);
}

#[test]
fn dependencies_include_those_of_types_and_properties() {
    let (env, names) =
        program("(defn f [] [(t Tree)] Int 0 (prop p [] (== 0 (length [Box] (Nil)))))");
    let hashes = ["Tree", "length", "Box", "List"].map(|name| names.hash(name).unwrap());
    assert_eq!(env.get(&names.hash("f").unwrap()).unwrap().dependencies(), hashes.into());
}
