//! The results of `license`.

use std::fmt;

use oath_registry::license::{Evaluation, Input};
use oath_workspace::{operations::license::Licensed, words::visible};

use crate::{Report, Text, columns::Column};

impl Report for Licensed {}

impl Text for Licensed {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Evaluation { name, subject, terms, inputs, model, evaluation_digest, caveat, .. } =
            &self.evaluation;
        writeln!(f, "{name} {subject:.12}, with all that it uses")?;
        let rows = [
            ("commercial use", terms.commercial_use),
            ("redistribution", terms.redistribution),
            ("modification", terms.modification),
            ("patent grant", terms.patent_grant),
            ("must share alike", terms.share_alike_obligation),
        ];
        for (label, grant) in rows {
            writeln!(f, "  {label:17} {}", format!("{grant:?}").to_uppercase())?;
        }
        writeln!(f, "from")?;
        let (column, mut inputs) =
            (Column::fitting(inputs.iter().map(|input| &*input.name)), Vec::from_iter(inputs));
        inputs.sort_by_key(|input| &input.name);
        for Input { name, artifact, license, publisher, .. } in inputs {
            let terms = match (publisher, &**license) {
                (None, "-") => "no signed publication".to_owned(),
                (None, _) => format!("{license}, as a part of oath"),
                (Some(key), "-") => format!("no licence stated by {}", key.short()),
                (Some(key), _) => format!("{license}, signed by {}", key.short()),
            };
            writeln!(
                f,
                "{}",
                visible(&format!("  {}  {artifact:.12}  {terms}", column.pad(name)))
            )?;
        }
        writeln!(f, "digest {evaluation_digest} ({model})\n{caveat}")
    }
}
