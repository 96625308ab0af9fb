//! Decides from the code alone whether a function might raise an error. In doubt, it might.

use oath_kernel::lang::{Env, Func, Hash, Prim, Term, Ty};

use crate::{
    Signature, reached,
    runtime::shape::{Interface, Shape},
    text_type,
};

/// `is_shallow` says that a function recurs only on parts of its arguments, if at all.
pub fn may_raise(env: &Env, signature: &Signature, is_shallow: &dyn Fn(Hash) -> bool) -> bool {
    let functions = reached(env, [signature.hash]);
    let funcs = Vec::from_iter(functions.iter().flat_map(|hash| env.func(hash)));
    let terms = || funcs.iter().flat_map(|func| func.body.subterms());
    let interface = &signature.interface;

    let makes_float = |term: &Term| matches!(term, Term::Float(_) | Term::Prim(Prim::ToFloat, _));
    let has_floats = terms().any(makes_float)
        || reaches(interface, parameters(interface), |it| matches!(it, Shape::Float));
    // The gate lets `==` meet a function only inside a datatype, or as a type parameter's value.
    let hides_functions = terms().any(|term| match term {
        Term::Ctor(data, _, types, _) => env.reaches_arrow(&Ty::Data(*data, types.clone())),
        Term::Ref(_, types) | Term::SelfRef(types) => types.iter().any(|ty| env.reaches_arrow(ty)),
        _ => false,
    });
    let raises = |term: &Term| match term {
        Term::Prim(Prim::Div | Prim::Rem, operands) => !is_safe_divisor(env, &operands[1]),
        Term::Prim(Prim::Floor | Prim::ToRat, _) => has_floats,
        Term::Prim(Prim::Eq, _) => hides_functions,
        Term::Prim(Prim::HmacSha256 | Prim::BytesEqCt, _) => true,
        _ => false,
    };
    let gives_text = reaches(interface, vec![interface.result], |it| matches!(it, Shape::Text));
    !functions.iter().all(|hash| is_shallow(*hash))
        || terms().any(raises)
        || gives_text && !keeps_to_characters(env, interface, &funcs)
}

fn parameters(interface: &Interface) -> Vec<Shape> {
    interface.parameters.iter().map(|(_, shape)| *shape).collect()
}

/// Whether a value of one of the `pending` shapes can hold one that `is_sought`.
fn reaches(
    interface: &Interface,
    mut pending: Vec<Shape>,
    is_sought: impl Fn(Shape) -> bool,
) -> bool {
    let mut seen = vec![false; interface.datatypes.len()];
    while let Some(shape) = pending.pop() {
        match shape {
            _ if is_sought(shape) => return true,
            Shape::List(item) => pending.push(*item),
            Shape::Record(members) => pending.extend(members.iter().map(|(_, shape)| shape)),
            Shape::Data(index) if !std::mem::replace(&mut seen[index], true) => {
                pending.extend(interface.datatypes[index].ctors.iter().flat_map(|ctor| ctor.1));
            }
            _ => {}
        }
    }
    false
}

fn is_safe_divisor(env: &Env, term: &Term) -> bool {
    use num_traits::Zero;
    match term {
        Term::Int(n) => !n.is_zero(),
        Term::Rat(rat) => !rat.is_zero(),
        Term::Float(_) | Term::Prim(Prim::ToFloat, _) => true,
        Term::Prim(Prim::ToRat, operands) => {
            matches!(&operands[0], Term::Int(n) if !n.is_zero())
        }
        Term::Ref(hash, _) => env.func(hash).is_some_and(|it| is_safe_divisor(env, &it.body)),
        _ => false,
    }
}

/// Whether every `Str` is built of literal characters and of the characters of other `Str`s.
fn keeps_to_characters(env: &Env, interface: &Interface, funcs: &[&Func]) -> bool {
    // To the code, a datatype with the shape of `Str` is one, and a caller may fill it with anything.
    let is_twin = |shape| {
        matches!(shape, Shape::Data(index)
            if matches!(interface.datatypes[index].ctors, [(_, []), (_, [Shape::Int, Shape::Data(_)])]))
    };
    let Ty::Data(text, _) = text_type() else { return false };
    !reaches(interface, parameters(interface), is_twin)
        && funcs.iter().all(|func| builds_only_text(env, text, &func.body, &mut Vec::new()))
}

/// `characters` says of each variable in scope whether it is one.
fn builds_only_text(env: &Env, text: Hash, term: &Term, characters: &mut Vec<bool>) -> bool {
    let is_character = |term: &Term| match term {
        Term::Int(n) => u32::try_from(n).ok().and_then(char::from_u32).is_some(),
        Term::Var(index) => characters[characters.len() - 1 - *index as usize],
        _ => false,
    };
    if matches!(term, Term::Ctor(data, 1, _, fields) if *data == text && !is_character(&fields[0]))
    {
        return false;
    }
    term.children().enumerate().all(|(position, child)| {
        let outer = characters.len();
        match (term, position) {
            (Term::Lam(..), _) | (Term::Let(..), 1) => characters.push(false),
            (Term::Match(data, ..), 2) if *data == text => characters.extend([true, false]),
            (Term::Match(data, ..), 1..) => {
                let fields = env.data(data).map_or(0, |data| data.ctors[position - 1].len());
                characters.resize(outer + fields, false);
            }
            _ => {}
        }
        let verdict = builds_only_text(env, text, child, characters);
        characters.truncate(outer);
        verdict
    })
}
