//! The types of a function's arguments and result, as far as their JSON depends on them.

/// A type. Its parts are borrowed so that compiled code can hold it as a constant.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Int,
    Bool,
    Rat,
    Float,
    Text,
    /// A type parameter of the function. Its value is JSON, which is carried as text.
    Any,
    List(&'static Shape),
    /// In the order of their names.
    Record(&'static [Member]),
    /// A position in [`Interface::datatypes`].
    Data(usize),
}

pub type Member = (&'static str, Shape);

/// A datatype with its type arguments put in.
#[derive(Clone, Copy, Debug)]
pub struct Datatype {
    pub name: &'static str,
    pub ctors: &'static [(&'static str, &'static [Shape])],
}

#[derive(Clone, Copy, Debug)]
pub struct Interface {
    pub parameters: &'static [Member],
    pub result: Shape,
    pub datatypes: &'static [Datatype],
}
