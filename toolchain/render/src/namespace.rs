//! The results of `reserve`, `delegate` and `authority`.

use std::fmt;

use oath_workspace::{
    operations::namespace::Standing, registry::queries::Authority, words::visible,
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
        lines.extend(
            retained
                .iter()
                .map(|name| format!("  {name} stays with the key that published it first")),
        );
        if let (Some(owner), Some(source)) =
            (&self.authority.exact_name_owner, &self.authority.owner_source)
        {
            lines.push(format!("  {name} belongs to {owner}, by {}", source.replace('-', " ")));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", visible(line)))
    }
}
