//! What a file says about all its forms: its module, its imports, and where each name is declared.

use std::collections::HashMap;

use crate::reader::Sexp;

/// The kinds of name that one file can have side by side.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Namespace {
    Type,
    Constructor,
    Function,
}

#[derive(Debug, Default)]
pub(crate) struct Header {
    pub module: Option<String>,
    pub imports: Vec<String>,
    /// For each [`Namespace`], the offset of the form that first declares each word.
    declared: [HashMap<String, usize>; 3],
}

impl Header {
    /// Forms that are not well made are passed over.
    pub fn of<'a>(forms: impl Iterator<Item = &'a Sexp>) -> Self {
        let mut header = Self::default();
        for (index, form) in forms.enumerate() {
            let Some([head, name, parts @ ..]) = form.parens() else { continue };
            let (Some(head), Some(name)) = (head.symbol(), name.symbol()) else { continue };
            let mut declare = |space: Namespace, word: &str| {
                header.declared[space as usize].entry(word.to_owned()).or_insert(form.span.start);
            };
            match head {
                "module" if index == 0 => header.module = Some(name.to_owned()),
                "import" if header.imports.iter().all(|known| known != name) => {
                    header.imports.push(name.to_owned());
                }
                "defn" => declare(Namespace::Function, name),
                "type" => declare(Namespace::Type, name),
                "data" => {
                    declare(Namespace::Type, name);
                    constructors(parts).for_each(|ctor| declare(Namespace::Constructor, ctor));
                }
                _ => {}
            }
        }
        header
    }

    /// The offset of the form that first declares `word`.
    pub fn declaration(&self, space: Namespace, word: &str) -> Option<usize> {
        self.declared[space as usize].get(word).copied()
    }

    /// The name that a definition gets if the file calls it `word`.
    pub fn own_name(&self, word: &str) -> String {
        self.module.as_ref().map_or_else(|| word.to_owned(), |module| member(module, word))
    }
}

/// The full name of what `module` calls `word`.
pub(crate) fn member(module: &str, word: &str) -> String {
    format!("{module}/{word}")
}

/// The module and the word of a name that could be a full one.
pub(crate) fn split_name(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('/').filter(|(module, word)| !module.is_empty() && !word.is_empty())
}

/// The constructors among the `parts` of a `data` form.
pub(crate) fn constructors(parts: &[Sexp]) -> impl Iterator<Item = &str> {
    parts.iter().filter_map(|ctor| ctor.parens()?.first()?.symbol())
}
