//! The results of `reserve`, `delegate`, `transfer` and `authority`.

use std::fmt;

use oath_workspace::{
    operations::namespace::{
        Standing,
        transfer::{Offered, Transferred},
    },
    registry::{queries::Authority, transfer::Receipt},
    words::{Count, shell_word, visible},
};

use crate::{Report, Text};

impl Report for Standing {}

impl Text for Standing {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Authority { name, namespace, authority, delegates, scopes, retained, .. } =
            &self.authority;
        let mut lines = vec![match &**namespace {
            "-" => format!("{name} is in no reserved namespace"),
            _ => format!("{namespace} is held by {authority}"),
        }];
        for key in delegates {
            lines.push(format!("  {key} may publish {}", scopes.get(key).unwrap_or(namespace)));
        }
        lines.extend(retained.iter().map(|name| stays(name)));
        if let (Some(owner), Some(source)) =
            (&self.authority.exact_name_owner, &self.authority.owner_source)
        {
            lines.push(format!("  {name} belongs to {owner}, by {}", source.replace('-', " ")));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", visible(line)))
    }
}

fn stays(name: &str) -> String {
    format!("  {name} stays with the key that published it first")
}

impl Report for Offered {}

impl Text for Offered {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { namespace, to, file, remote, .. } = self;
        writeln!(f, "{}", visible(&format!("wrote {file}, which offers {namespace} to {to}")))?;
        let place = remote
            .as_deref()
            .map_or("--local".into(), |url| format!("--remote {}", shell_word(url)));
        writeln!(f, "nothing has changed yet; the recipient takes it, with their own key, by")?;
        writeln!(
            f,
            "  oath transfer {} --accept {} {place}",
            shell_word(namespace),
            shell_word(file)
        )
    }
}

impl Report for Transferred {}

impl Text for Transferred {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Receipt {
            namespace, from, to, delegates_cleared, retained, retained_namespaces, ..
        } = &self.receipt;
        let mut lines =
            vec![format!("{namespace} is now held by {to}, and no longer by {}", from.short())];
        if *delegates_cleared > 0 {
            let delegates = Count(*delegates_cleared, "delegate", "delegates");
            lines.push(format!("  {delegates} may no longer publish there"));
        }
        lines.extend(retained.iter().map(|name| stays(name)));
        lines.extend(
            retained_namespaces.iter().map(|it| format!("  {it} stays with its own holder")),
        );
        lines.iter().try_for_each(|line| writeln!(f, "{}", visible(line)))
    }
}
