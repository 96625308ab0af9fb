//! Reads an assumption's inputs: TOML tables, with a member for each parameter of its property.

use oath_kernel::lang::{Env, Term, Ty};
use serde_json::{Map, Value};

use crate::{Error, Result};

/// One call of a property.
#[derive(Clone, Debug)]
pub struct Input {
    /// As people read it: `currency = "EUR", days = 3`. It is empty if there are no parameters.
    pub text: String,
    /// The arguments that follow the record of capabilities.
    pub terms: Vec<Term>,
    /// The same as JSON, in one spelling and without the parameters' names.
    pub(super) arguments: String,
}

type Table = Map<String, Value>;

/// A property with no parameters but its capabilities is called once.
pub fn read(env: &Env, parameters: &[(&str, &Ty)], tables: &[Table]) -> Result<Vec<Input>> {
    let input = |table: &Table| {
        let terms = members(env, parameters, table)?;
        let values = || parameters.iter().map(|(name, _)| (name, &table[*name]));
        let text = Vec::from_iter(values().map(|(name, value)| format!("{name} = {value}")));
        let mut arguments = Value::from_iter(values().map(|(_, value)| value.clone()));
        arguments.sort_all_objects();
        Ok(Input { text: text.join(", "), terms, arguments: arguments.to_string() })
    };
    let numbered = |(table, number)| {
        input(table).map_err(|error: Error| error.within(format_args!("input {number}")))
    };
    match (tables, parameters) {
        ([], []) => Ok(vec![input(&Table::new())?]),
        ([], [(first, _), ..]) => {
            Err(Error(format!("it needs inputs, such as inputs = [{{ {first} = ... }}]")))
        }
        _ => tables.iter().zip(1..).map(numbered).collect(),
    }
}

/// The members of `table`, which must be just those that are `expected`, in that order.
fn members(env: &Env, expected: &[(&str, &Ty)], table: &Table) -> Result<Vec<Term>> {
    let names = || expected.iter().map(|(name, _)| *name);
    if let Some(extra) = table.keys().find(|key| names().all(|name| name != *key)) {
        return Err(Error::unknown("parameter or field", extra, names()));
    }
    let member = |(name, ty): &(&str, &Ty)| {
        let value = table.get(*name).ok_or_else(|| Error(format!("`{name}` is missing")))?;
        term(env, ty, value).map_err(|error| error.within(name))
    };
    expected.iter().map(member).collect()
}

fn term(env: &Env, ty: &Ty, value: &Value) -> Result<Term> {
    let expected = |what: &str| Error(format!("expected {what}, found {value}"));
    let unwritable =
        || Error("an input is a Str, an Int, a Bool, or a list or record of them".into());
    match ty {
        Ty::Int => {
            value.as_i64().map(|n| Term::Int(n.into())).ok_or_else(|| expected("an integer"))
        }
        Ty::Bool => value.as_bool().map(Term::Bool).ok_or_else(|| expected("true or false")),
        Ty::Record(fields) => {
            let table = value.as_object().ok_or_else(|| expected("a table"))?;
            let typed = Vec::from_iter(fields.iter().map(|(name, ty)| (&**name, ty)));
            let names = fields.iter().map(|(name, _)| name.clone());
            Ok(Term::Record(names.zip(members(env, &typed, table)?).collect()))
        }
        Ty::Data(data, arguments) => {
            let constructors = [0, 1, 2].map(|index| env.ctor_fields(data, index, arguments));
            let item = match constructors.each_ref().map(Option::as_deref) {
                [Some([]), Some([item, rest]), None] if rest == ty => item,
                _ => return Err(unwritable()),
            };
            let items: Vec<_> = if arguments.is_empty() && *item == Ty::Int {
                let text = value.as_str().ok_or_else(|| expected("a string"))?;
                text.chars().map(|c| Term::Int(u32::from(c).into())).collect()
            } else {
                let values = value.as_array().ok_or_else(|| expected("an array"))?;
                values.iter().map(|value| term(env, item, value)).collect::<Result<_>>()?
            };
            let build = |index, fields| Term::Ctor(*data, index, arguments.clone(), fields);
            Ok(items.into_iter().rfold(build(0, Vec::new()), |rest, it| build(1, vec![it, rest])))
        }
        _ => Err(unwritable()),
    }
}
