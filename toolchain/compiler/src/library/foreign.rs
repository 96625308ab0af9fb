//! Writes a library's C interface: the exported functions, and their header.

use oath_kernel::lang::Env;

use super::{
    Library, MARK,
    words::{Scope, ascii, comment},
};
use crate::{
    emit::{self, each},
    provenance::BEGIN,
    runtime::shape::{Datatype, Interface, Member, Shape},
};

impl Library<'_> {
    /// A symbol is global to its process, where `timer_create` or the like is taken.
    fn prefix(&self) -> String {
        format!("oath_{}_", self.identifier())
    }

    fn symbols(&self) -> Vec<String> {
        let names = Vec::from_iter(self.exports.iter().map(|export| &*export.signature.name));
        let words = Scope::reserving(&["free", "provenance"]).assign(&names, ascii);
        words.iter().map(|word| self.prefix() + word).collect()
    }

    /// What follows the compiled functions in their module.
    pub(super) fn c_functions(&self, env: &Env) -> String {
        let functions = each(self.exports.iter().zip(self.symbols()), |(export, symbol)| {
            format!(
                "#[unsafe(no_mangle)]\n\
                 pub unsafe extern \"C\" fn {symbol}(arguments: *const c_char, answer: *mut *mut c_char) -> c_int {{\n\
                 static INTERFACE: Interface = {};\n\
                 unsafe {{ foreign::call(&INTERFACE, || Ok({}), arguments, answer) }}\n}}\n",
                interface(&export.signature.interface),
                emit::reference(env, export.signature.hash),
            )
        });
        format!(
            "use std::ffi::{{c_char, c_int}};\nuse shape::{{Datatype, Interface, Shape}};\n{functions}\
             #[unsafe(no_mangle)]\n\
             pub unsafe extern \"C\" fn {prefix}free(answer: *mut c_char) {{ unsafe {{ foreign::free(answer) }} }}\n\
             #[unsafe(no_mangle)]\n\
             pub extern \"C\" fn {prefix}provenance() -> *const c_char {{\n\
             static MANIFEST: &[u8] = b\"{manifest}\";\n\
             std::hint::black_box(MANIFEST)[{start}..].as_ptr().cast()\n}}\n",
            prefix = self.prefix(),
            manifest = self.manifest.embedded().escape_ascii(),
            start = BEGIN.len(),
        )
    }

    pub(super) fn c_header(&self) -> String {
        let functions = each(self.exports.iter().zip(self.symbols()), |(export, symbol)| {
            let members =
                export.signature.parameters.iter().map(|(name, _)| format!("\n  {name:?}"));
            let members = String::from_iter(members);
            let members = if members.is_empty() { " none" } else { &members };
            let verdicts =
                each(&export.properties, |(name, verdict)| format!("\n  {name}: {verdict}"));
            let about = format!(
                "{}: {}{verdicts}\nMembers of `arguments`:{members}",
                export.signature.name, export.guarantee
            );
            // Neither mark of a comment may stand in one, and `??/` would join two lines.
            let about = comment(" *", &about)
                .replace("*/", "* /")
                .replace("/*", "/ *")
                .replace("??", "?\\?");
            format!("\n/*\n{about} */\nint {symbol}(const char *arguments, char **answer);\n")
        });
        format!(
            include_str!("header.h.in"),
            mark = MARK,
            guard = self.prefix().to_uppercase() + "H",
            prefix = self.prefix(),
            functions = functions,
        )
    }
}

fn interface(Interface { parameters, result, datatypes }: &Interface) -> String {
    let datatypes = each(*datatypes, |Datatype { name, ctors }| {
        let ctors = each(*ctors, |(name, fields)| {
            format!("({name:?}, &[{}]),", each(*fields, |field| shape(*field) + ","))
        });
        format!("Datatype {{ name: {name:?}, ctors: &[{ctors}] }},")
    });
    let (parameters, result) = (members(parameters), shape(*result));
    format!("Interface {{ parameters: {parameters}, result: {result}, datatypes: &[{datatypes}] }}")
}

fn members(members: &[Member]) -> String {
    format!("&[{}]", each(members, |(name, it)| format!("({name:?}, {}),", shape(*it))))
}

fn shape(it: Shape) -> String {
    match it {
        Shape::List(item) => format!("Shape::List(&{})", shape(*item)),
        Shape::Record(fields) => format!("Shape::Record({})", members(fields)),
        plain => format!("Shape::{plain:?}"),
    }
}
