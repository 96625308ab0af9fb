//! The standard library, which is built into the program.
//!
//! Its names lie in a tier of their own, under those that are bound. So no store binds them, no
//! listing shows them, and nothing that is stored can take their place in an import.

use std::sync::LazyLock;

use oath_kernel::lang::{Env, Hash};

use crate::{Elaborator, Form, Names, Naming, Source};

/// What the name of each of its modules starts with.
pub const PREFIX: &str = "std/";

/// Each module and its text, after those that it imports.
pub const MODULES: [(&str, &str); 9] = [
    ("std/int", include_str!("../std/int.oath")),
    ("std/option", include_str!("../std/option.oath")),
    ("std/pair", include_str!("../std/pair.oath")),
    ("std/result", include_str!("../std/result.oath")),
    ("std/list", include_str!("../std/list.oath")),
    ("std/string", include_str!("../std/string.oath")),
    ("std/set", include_str!("../std/set.oath")),
    ("std/map", include_str!("../std/map.oath")),
    ("std/sort", include_str!("../std/sort.oath")),
];

/// The library, elaborated.
#[derive(Debug)]
pub struct Library {
    env: Env,
    pub(crate) names: Names,
    /// Each definition, after those that it uses.
    definitions: Vec<(Hash, Naming)>,
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let read = |(name, text): &(&str, &str)| Source::new(format!("<{name}>"), text)?.forms();
    MODULES.iter().flat_map(|module| read(module).expect("the library is tested")).collect()
});

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let (mut env, mut names, mut elaborator) =
        (Env::new(), Names::new(), Elaborator::defining_once());
    let admit =
        |form| elaborator.admit_noting(form, &mut env, &mut names, None).expect("it is tested");
    let definitions = FORMS.iter().filter_map(admit).collect();
    Library { env, names, definitions }
});

/// The terms on which it is offered, which are oath's.
pub const LICENSE: &str = env!("CARGO_PKG_LICENSE");

/// It is elaborated when it is first asked for.
pub fn library() -> &'static Library {
    &LIBRARY
}

/// Whether the library gives `name` to `hash`.
pub fn has(name: &str, hash: Hash) -> bool {
    name.starts_with(PREFIX) && library().names.hash(name) == Some(hash)
}

/// The form that defines `name`, which is a full one.
pub fn form(name: &str) -> Option<&'static Form> {
    FORMS.iter().find(|form| form.name() == name && form.is_definition())
}

/// The module that has a type, constructor or function called `word`.
pub(crate) fn module_with(word: &str) -> Option<&'static str> {
    let has_it = |form: &&Form| {
        form.is_definition() && (form.word() == word || form.defines()[1..].contains(&word))
    };
    FORMS.iter().find(has_it)?.module()
}

impl Library {
    /// Its names, and the steps of its proofs.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Each definition, after those that it uses.
    pub fn definitions(&self) -> &[(Hash, Naming)] {
        &self.definitions
    }

    /// Adds its definitions to `env`, and puts its names under `names`.
    pub fn mount(&'static self, env: &mut Env, names: &mut Names) {
        if names.library().is_some() {
            return;
        }
        for def in self.definitions.iter().filter_map(|(hash, _)| self.env.get(hash)) {
            env.add(def.clone()).expect("it has passed the gate once");
        }
        names.lay_over(self);
    }
}
