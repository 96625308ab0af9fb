//! The verdict on a statement that no stored definition makes.

use oath_workspace::{
    proving::{RowVerdict, describe_inputs},
    words::shell_operand,
};

/// The evidence for a verdict, as lines that are indented under the line that states it.
pub fn evidence(verdict: &RowVerdict) -> String {
    let (detail, inputs, witness) = match verdict {
        RowVerdict::Proven { .. } => return String::new(),
        RowVerdict::Refuted { witness, inputs } => (None, inputs, witness.as_ref()),
        RowVerdict::NoVerdict { detail, inputs, .. } => (Some(detail.clone()), inputs, None),
    };
    let inputs = (!inputs.is_empty()).then(|| describe_inputs(inputs));
    let witness = witness.map(|text| format!("see: oath eval {}", shell_operand(text)));
    [detail, inputs, witness].into_iter().flatten().map(|line| format!("  {line}\n")).collect()
}
