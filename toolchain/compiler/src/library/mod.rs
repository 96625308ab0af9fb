//! Functions as a Rust crate.
//!
//! The crate's public types and functions are a typed front. Each call converts its arguments to
//! runtime values, runs the same code that an executable would have, and converts the result back.

mod foreign;
mod items;
mod raising;
mod types;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Env, Hash};
use oath_syntax::Names;

use crate::{
    Manifest, Signature,
    emit::{self, each},
    modules::Modules,
    reached,
};
use items::{Items, commas};
use types::{Type, Types};
use words::{block, code, comment, distinct, snake};

/// What starts each file of a crate but the manifest. Only such a file is ever replaced.
pub const MARK: &str = "Written by `oath build --lib`, which will replace any edit.";

/// A dependent could not tell the crate from one of these.
const TAKEN_NAMES: &str = "alloc autocfg cfg_if core corosensei digest hmac itoa libc memchr num_bigint \
    num_integer num_rational num_traits proc_macro quote scopeguard serde serde_core serde_derive \
    serde_json sha2 std syn test";

/// No name of an author's becomes an identifier that starts like this.
const LENDER: &str = "_lend";

const SUPPORT: &str = "
pub use num_bigint::BigInt;
pub use num_rational::BigRational;

pub use self::{data::Data, error::Error, int::{Int, NumberError}, link::Link, real::{Float, Rat}};
pub(crate) use self::data::{attempt, compute};
";

/// A public function of a library.
pub struct Export {
    /// How it is called.
    pub signature: Signature,
    /// Its guarantee, as people see it.
    pub guarantee: String,
    /// The name and the verdict of each property.
    pub properties: Vec<(String, String)>,
    /// Its definition, with the properties.
    pub source: String,
}

/// What a crate is made from.
pub struct Library<'a> {
    /// The name of the package, which [`Self::is_name`] accepts.
    pub name: &'a str,
    /// Its public functions.
    pub exports: &'a [Export],
    /// What it says that it was built from.
    pub manifest: &'a Manifest,
    /// Whether it is also a shared library for C.
    pub for_c: bool,
    /// Whether a function recurs only on parts of its arguments, if at all.
    pub is_shallow: &'a dyn Fn(Hash) -> bool,
}

/// An export, with its types in Rust.
struct Function {
    parameters: Vec<Type>,
    result: Type,
    generics: BTreeSet<u32>,
    may_raise: bool,
}

impl Library<'_> {
    /// Whether a crate can have this name.
    pub fn is_name(name: &str) -> bool {
        let identifier = name.replace('-', "_");
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && identifier.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !words::is_keyword(&identifier)
            && !TAKEN_NAMES.split(' ').any(|taken| taken == identifier)
    }

    fn identifier(&self) -> String {
        self.name.replace('-', "_")
    }

    /// The name in Rust of each export.
    pub fn function_names(&self) -> Vec<String> {
        distinct(self.exports.iter().map(|export| &export.signature.name), snake)
    }

    /// The crate's files, by their paths in it. Records take their names from the aliases in `names`.
    pub fn files(&self, env: &Env, names: &Names) -> BTreeMap<String, String> {
        let mut types = Types::new(env, names);
        let functions = self.exports.iter().map(|it| self.function(env, &it.signature, &mut types));
        let (functions, items) = (Vec::from_iter(functions), Items::new(types.items));
        let compiled = reached(env, self.exports.iter().map(|export| export.signature.hash));
        let mut modules = Modules::for_functions(env, &compiled);
        modules.add(&["data", "int", "link", "number", "real", "serial"]);
        modules.add(if self.for_c {
            &["call", "foreign", "json_in", "json_out", "shape"]
        } else {
            &[]
        });

        let declarations = each(modules.files(), |(name, _)| format!("pub(crate) mod {name};\n"));
        let support =
            format!("//! The types that every Oath library has.\n\n{declarations}{SUPPORT}");
        let conversions =
            "use crate::oath::{Data, error::Run, value::{Room, Value, View, ill_typed}};\n";
        let sources = [
            ("lib".to_owned(), self.front(&functions, &items)),
            ("code".to_owned(), self.code(env, &compiled)),
            ("conversions".to_owned(), conversions.to_owned() + &items.conversions()),
            ("oath/mod".to_owned(), support),
        ];
        let runtime = modules.files().map(|(name, text)| (format!("oath/{name}"), text.to_owned()));
        let source = |(name, text)| (format!("src/{name}.rs"), format!("// {MARK}\n\n{text}"));
        let mut files = BTreeMap::from_iter(sources.into_iter().chain(runtime).map(source));
        files.insert("Cargo.toml".to_owned(), self.package(&modules));
        files.insert(
            "rustfmt.toml".to_owned(),
            format!("# {MARK}\ndisable_all_formatting = true\n"),
        );
        files.insert(Manifest::FILE.to_owned(), self.manifest.text());
        files.extend(
            self.for_c.then(|| (format!("include/{}.h", self.identifier()), self.c_header())),
        );
        files
    }

    fn function(&self, env: &Env, signature: &Signature, types: &mut Types) -> Function {
        let Signature { name, parameters, result, .. } = signature;
        let all = parameters.iter().map(|(_, ty)| ty).chain([result]);
        let generics = all.flat_map(|ty| types.parameters(ty)).collect();
        let parameters =
            parameters.iter().map(|(it, ty)| types.of(ty, &format!("{name} {it}"), None));
        Function {
            parameters: parameters.collect(),
            result: types.of(result, &format!("{name} result"), None),
            generics,
            may_raise: raising::may_raise(env, signature, self.is_shallow),
        }
    }

    fn package(&self, modules: &Modules) -> String {
        let kinds = if self.for_c { "\n[lib]\ncrate-type = [\"lib\", \"cdylib\"]\n" } else { "" };
        format!(
            "# {MARK}\n\n[package]\nname = \"{}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\
             rust-version = \"1.89\"\npublish = false\n{kinds}\n[dependencies]\n{}",
            self.name,
            modules.dependencies()
        )
    }

    /// `lib.rs`, which is all that a person needs to read.
    fn front(&self, functions: &[Function], items: &Items) -> String {
        let shared = ["Error", "Link"].into_iter().filter(|name| !items.is_taken(name));
        let shared = BTreeSet::from_iter(shared.chain(["Float", "Int", "Rat"]).map(str::to_owned));
        let named = functions.iter().zip(self.exports).zip(self.function_names()).enumerate();
        let functions = each(named, |(position, ((function, export), name))| {
            function.documentation(export) + &function.definition(export, &name, position, items)
        });
        let heading =
            format!(include_str!("lib.rs.in"), shared = commas(shared), file = Manifest::FILE);
        format!("{heading}{}{functions}", items.declarations())
    }

    /// The compiled functions, and for each export one that takes exactly its parameters.
    fn code(&self, env: &Env, compiled: &BTreeSet<Hash>) -> String {
        let entries =
            each(self.exports.iter().enumerate(), |(position, Export { signature, .. })| {
                let count = signature.parameters.len();
                let arity = env.func(&signature.hash).map_or(0, |func| func.arity());
                format!(
                    "#[inline]\npub fn export{position}({}) -> Run<Value> {{ Ok({}({})?{}) }}\n",
                    each(0..count, |n| format!("v{n}: Value,")),
                    emit::symbol(signature.hash),
                    each(0..arity, |n| format!("&v{n},")),
                    each(arity..count, |n| format!(".apply(&v{n})?")),
                )
            });
        let functions = each(compiled, |hash| emit::function(env, *hash, emit::Target::Library));
        let foreign = if self.for_c { self.c_functions(env) } else { String::new() };
        format!("use crate::oath::*;\n{}{entries}{functions}{foreign}", emit::IMPORTS)
    }
}

impl Function {
    fn documentation(&self, export: &Export) -> String {
        let verdicts = each(&export.properties, |(name, it)| format!("- {}: {it}\n", code(name)));
        let failure = match self.may_raise {
            true => "# Errors\n\nWhatever the code raises, such as a division by zero.",
            false => "It raises no error.",
        };
        let text = format!(
            "Oath's {}: {}.\n\n{verdicts}{}{}\n\n{failure}",
            code(&export.signature.name),
            if verdicts.is_empty() {
                "it has no properties".to_owned()
            } else {
                code(&export.guarantee)
            },
            if verdicts.is_empty() { "" } else { "\n" },
            block(&export.source),
        );
        format!("\n{}", comment("///", &text))
    }

    fn definition(&self, export: &Export, name: &str, position: usize, items: &Items) -> String {
        let names = distinct(export.signature.parameters.iter().map(|(name, _)| name), snake);
        let (mut parameters, mut numbers, mut arguments) = (Vec::new(), String::new(), Vec::new());
        for (name, ty) in names.iter().zip(&self.parameters) {
            let (shown, into) = (items.ty(ty), items.outside("std::convert::Into"));
            let (ty, argument) = match ty {
                Type::Int | Type::Rat | Type::Float => {
                    numbers += &format!("    let {name}: {shown} = {name}.into();\n");
                    (format!("impl {into}<{shown}>"), format!("value(&{name})"))
                }
                Type::Bool => (shown, format!("value(&{name})")),
                Type::Text => ("&str".to_owned(), format!("text(&{name})")),
                Type::List(item) => (format!("&[{}]", items.ty(item)), format!("list(&{name})")),
                _ => (format!("&{shown}"), format!("value({name})")),
            };
            parameters.push(format!("{name}: {ty}"));
            arguments.push(format!("{LENDER}.{argument}"));
        }
        let (result, outcome) = (items.ty(&self.result), items.outside("std::result::Result"));
        let (result, start) = match self.may_raise {
            true => (format!("{outcome}<{result}, {}>", items.outside("oath::Error")), "attempt"),
            false => (result, "compute"),
        };
        format!(
            "pub fn {name}{}({}) -> {result} {{\n{numbers}    oath::{start}(|{LENDER}| code::export{position}({}))\n}}\n",
            items.generics(&self.generics, ": oath::Data"),
            commas(parameters),
            commas(arguments),
        )
    }
}
