//! On seeded arguments, `oath call`, a crate and its C interface all answer as the evaluator does.

use std::{fs, process::Command};

use oath_compiler::{Callable, Failure, Signature};
use oath_kernel::lang::{self, EvalError, Term, Ty};
use serde_json::Value as Json;

use crate::{
    crates::{Loaded, cargo, write},
    differential,
    inputs::Inputs,
    support::{PRELUDE, on_deep_stack},
};

const CASES: u32 = 24;
const FUEL: u64 = 30_000;
/// Of the generated programs, whose bodies are large.
const GENERATED: usize = 40;

#[cfg(feature = "shared")]
const SUITES: &str = "apps/csv apps/directory-tree apps/firewall apps/order-fulfilment \
    apps/sales-report apps/tax-brackets apps/undo-editor classics/bankers-queue classics/binary-trie \
    classics/euclid classics/red-black programs/access-policy programs/stack-compiler projects/lru";

fn sources() -> Vec<String> {
    let generated = differential::program(&mut crate::seeded());
    let is_wanted = |line: &&str| match line.strip_prefix("(defn case") {
        Some(rest) => rest.split(' ').next().unwrap().parse::<usize>().unwrap() < GENERATED,
        None => !line.starts_with("(defn main"),
    };
    let generated = Vec::from_iter(generated.lines().filter(is_wanted)).join("\n");
    let own = [
        include_str!("user/awkward.oath").to_owned(),
        format!("(module seeded){PRELUDE}{generated}"),
    ];
    #[cfg(feature = "shared")]
    let own = own.into_iter().chain(SUITES.split(' ').map(|name| {
        let path = format!("{}/../../../shared/suites/{name}.oath", env!("CARGO_MANIFEST_DIR"));
        format!("(module {})\n{}", name.replace('/', "-"), fs::read_to_string(path).unwrap())
    }));
    Vec::from_iter(own)
}

struct Function<'a> {
    name: &'a str,
    parameters: Vec<(String, &'a Ty)>,
    result: &'a Ty,
    type_params: usize,
}

impl<'a> Function<'a> {
    fn new(Inputs { env, names }: &Inputs<'a>, name: &'a str) -> Self {
        let ((hash, naming), mut result) =
            (names.get(name).unwrap(), names.declared_type(env, name).unwrap());
        let mut parameters: Vec<(String, &Ty)> = Vec::new();
        for name in &naming.param_names {
            let Ty::Fun(from, to) = result else { unreachable!() };
            let is_repeated = parameters.iter().any(|(other, _)| other == name);
            let suffix =
                if is_repeated { (parameters.len() + 1).to_string() } else { String::new() };
            parameters.push((format!("{name}{suffix}"), from));
            result = to;
        }
        Self {
            name,
            parameters,
            result,
            type_params: env.func(&hash).unwrap().type_params as usize,
        }
    }

    /// The arguments and the evaluator's answer, for each case that it has the fuel for.
    fn cases(&self, inputs: &Inputs) -> Vec<(String, String)> {
        let (rng, count) = (&mut crate::seeded(), self.parameters.len() as u32);
        let head =
            Term::Ref(inputs.names.hash(self.name).unwrap(), vec![Ty::Int; self.type_params]);
        let call =
            (0..count).rfold(head, |call, index| Term::App(call.into(), Term::Var(index).into()));
        let case = |case| {
            let values =
                Vec::from_iter(self.parameters.iter().map(|it| inputs.value(rng, it.1, case % 6)));
            let answer = match lang::eval(inputs.env, &call, None, &values, FUEL) {
                Ok(value) => inputs.json(&value, self.result).map_or_else(
                    || "!a Str holds a number that is not a Unicode scalar value".to_owned(),
                    |json| json.to_string(),
                ),
                Err(EvalError::OutOfFuel | EvalError::TooDeep | EvalError::TooLarge) => {
                    return None;
                }
                Err(error) => format!("!{error}"),
            };
            let members = self.parameters.iter().zip(&values);
            let members = members.map(|((name, ty), it)| (name, inputs.json(it, ty).unwrap()));
            Some((Json::from_iter(members).to_string(), answer))
        };
        (0..CASES).filter_map(case).collect()
    }

    /// A call of the crate's function `identifier`, with the arguments in `given`.
    fn typed_call(&self, inputs: &Inputs, identifier: &str) -> String {
        let argument = |(name, ty): &(String, &Ty)| {
            let first =
                |it| &*inputs.names.declared_datatype(inputs.env, it).unwrap().naming.ctor_names[0];
            match ty {
                Ty::Int | Ty::Rat | Ty::Float => format!("given.get::<{ty:?}>({name:?}),"),
                Ty::Bool => format!("given.get({name:?}),"),
                Ty::Data(it, _) if first(it) == "Nil" => format!("&given.get::<Vec<_>>({name:?}),"),
                Ty::Data(it, _) if first(it) == "SNil" => {
                    format!("&given.get::<String>({name:?}),")
                }
                _ => format!("&given.get({name:?}),"),
            }
        };
        let arguments = String::from_iter(self.parameters.iter().map(argument));
        format!("many::{identifier}::<{}>({arguments})", "Int,".repeat(self.type_params))
    }
}

#[test]
fn every_way_of_calling_agrees_with_the_evaluator() {
    on_deep_stack(|| {
        let Loaded { env, names, exports } = Loaded::new(&sources());
        let (exported, exports): (Vec<_>, Vec<_>) = exports.into_iter().unzip();
        let (folder, identifiers) = write("many", &env, &names, &exports);
        let inputs = Inputs { env: &env, names: &names };
        let ([mut arms, mut symbols, mut lines], mut expected) =
            ([""; 3].map(String::from), Vec::new());
        for (index, (name, identifier)) in exported.iter().zip(identifiers).enumerate() {
            let function = Function::new(&inputs, name);
            let typed = function.typed_call(&inputs, &identifier);
            arms += &format!("{index} => (Outcome({typed}).text(), oath_many_{identifier}),\n");
            symbols += &format!(
                "fn oath_many_{identifier}(_: *const c_char, _: *mut *mut c_char) -> c_int;\n"
            );
            let callable = Callable::new(&env, Signature::new(&env, &names, name).unwrap());
            for (arguments, answer) in function.cases(&inputs) {
                let interpreted = match callable.call(arguments.as_bytes()) {
                    Err(Failure::Raised(error)) => format!("!{error}"),
                    other => other.unwrap(),
                };
                assert_eq!(interpreted, answer, "interpreted: {name} {arguments}");
                lines += &format!("{index} {arguments}\n");
                expected.push((format!("{name} {arguments}"), answer));
            }
        }
        let calls = format!(
            "unsafe extern \"C\" {{\nfn oath_many_free(_: *mut c_char);\n{symbols}}}\n\
             fn call(index: usize, given: &Arguments) -> (String, Foreign) {{\n\
             match index {{\n{arms}_ => unreachable!() }} }}"
        );
        for (file, text) in [
            ("src/main.rs", include_str!("user/main.rs")),
            ("src/calls.rs", &calls),
            ("cases", &lines),
        ] {
            fs::write(folder.join(file), text).unwrap();
        }

        let output = cargo(&folder, &["run"]);
        let answers = Vec::from_iter(output.lines());
        assert_eq!(answers.len(), 2 * expected.len());
        for (answers, (case, expected)) in answers.chunks(2).zip(&expected) {
            assert_eq!(answers, [expected; 2], "through Rust and through C: {case}");
        }
        let raised = expected.iter().filter(|(_, answer)| answer.starts_with('!')).count();
        println!("{} functions, {} calls, {raised} of which raise", exports.len(), expected.len());
        assert!(raised > 20 && expected.len() > exports.len() * CASES as usize * 3 / 4);

        let mut header = Command::new("cc");
        header.args(["-std=c99", "-Wall", "-Werror", "-pedantic", "-fsyntax-only", "-xc"]);
        assert!(header.arg(folder.join("include/many.h")).status().unwrap().success());
    });
}
