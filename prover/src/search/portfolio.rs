//! The ways to put one case to the solver, cheapest first.

use oath_kernel::proof::Claim;
use oath_lemmas::arithmetic::{Kind, law, laws};

use super::level::{BRISK, PATIENT};
use super::{Attempt, Level};
use crate::plan::{CaseTactic, Style};

/// The tries for a case that may use `lemmas`. A property's own cases get more than a lemma's.
pub fn portfolio(
    attempt: &Attempt,
    lemmas: Vec<Claim>,
    level: &Level,
    is_property: bool,
) -> Vec<CaseTactic> {
    let with = |style: Style, known: &[Claim], kinds: &[Kind]| {
        let kinds = if attempt.nonlinear && !style.nonlinear { kinds } else { &[] };
        CaseTactic { style, lemmas: [known, &laws(kinds)].concat() }
    };
    let (linear, products) = (&[Kind::Range, Kind::Shift], &[Kind::Range, Kind::Product]);
    let multiplying = Style { budget: 600_000, ..BRISK };
    let summing =
        with(Style { budget: 3_000_000, ..BRISK }, &[], &[Kind::Range, Kind::Product, Kind::Sum]);
    let ground = with(
        Style { nonlinear: attempt.nonlinear, budget: level.ground_budget, ..BRISK },
        &[],
        &[],
    );
    let is_direct = attempt.planner.scheme.order.is_none();
    let mut tries = Vec::new();
    match law(&attempt.planner.claim) {
        Some(law) if law.kind == Kind::Shift => {
            tries.extend([with(multiplying, &[], products), summing, ground])
        }
        Some(_) => tries.push(ground),
        None if !attempt.recursive => {
            if attempt.nonlinear {
                tries.extend([with(BRISK, &[], linear), with(multiplying, &[], products)]);
                tries.extend((level.rank > 0).then_some(summing));
            }
            // The solver's newer arithmetic is slower, but it knows more about divisibility.
            let newer = Style { nonlinear: true, ..ground.style };
            tries.push(ground);
            tries.extend((level.rank > 1 && !attempt.nonlinear).then(|| with(newer, &[], &[])));
            let offered = Style { nonlinear: attempt.nonlinear, ..PATIENT };
            tries.extend((!lemmas.is_empty()).then(|| with(offered, &lemmas, &[])));
        }
        None => {
            tries.push(with(BRISK, &lemmas, linear));
            if is_property {
                let styles = level.styles.iter().filter(|style| !style.wide || !lemmas.is_empty());
                tries.extend(styles.map(|style| with(*style, &lemmas, linear)));
            }
            if attempt.nonlinear && is_direct && is_property && level.rank > 0 {
                tries.push(with(Style { fuel: 0, budget: 600_000, ..BRISK }, &[], linear));
            }
            if attempt.nonlinear && is_direct {
                tries.push(with(Style { fuel: 1, budget: 300_000, ..BRISK }, &lemmas, products));
            }
            if attempt.nonlinear && (is_property || level.rank > 1) {
                tries.push(with(Style { nonlinear: true, ..BRISK }, &lemmas, &[]));
            }
        }
    }
    // A split has exposed the first constructors already, so less unfolding is left to do.
    for case in tries.iter_mut().filter(|case| !is_direct && !case.style.patient) {
        case.style.fuel = 1;
    }
    tries
}
