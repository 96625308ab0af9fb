//! Elaborates written proofs: `(proof TARGET STEP ...)`, and the steps at the end of a lemma.

use std::convert::Infallible;

use oath_kernel::lang::{Func, Hash, Term, Ty};
use oath_steps::{Action, Arm, Lemma, Phrase, Place, Script, Step};

use super::call::Mention;
use super::decision::Pattern;
use super::term::Body;
use super::ty::Types;
use super::unknown;
use crate::diagnostic::{Result, counted};
use crate::names::Declaration;
use crate::reader::Sexp;
use crate::rewrite::each_node;
use crate::{Form, FormKind, Naming, References};

const STEPS: &str = "expected a step: (induct ...), (measure ...), (cases ...), (have ...), \
                     (use ...) or (unfold ...)";

/// Each step is followed by a recursion, and a stored script is read by one.
const DEEPEST: usize = 40;
/// How many characters of a step a message shows.
const SHOWN: usize = 72;

/// The steps that `form` has, and the names of the definition and the property that they are for.
/// `admitted` is the form's own definition, if it is one.
pub(super) fn in_form(
    types: Types,
    form: &Form,
    admitted: Option<&(Hash, Naming)>,
) -> Result<Option<((String, String), Script)>> {
    let (hash, naming, property, steps) = match (form.kind(), admitted, form.parts()) {
        (FormKind::Lemma, Some((hash, naming)), [_, _, _, steps @ ..]) => {
            (*hash, naming, Some(0), steps)
        }
        (FormKind::Proof, _, steps) => {
            let word = &form.items()[1];
            let (declared, property) = statement(types, word)?;
            if types.scope.names.is_in_library(declared) {
                return Err(word.error("this is in the standard library, which has its own proofs"));
            } else if property.is_none()
                && steps.first().and_then(head).is_some_and(|(step, _)| step != "measure")
            {
                let or = ", or start with (measure TERM ...) to show that it terminates";
                return Err(word.error(needs_property(&declared.naming) + or));
            }
            (declared.hash(), &declared.naming, property, steps)
        }
        _ => return Ok(None),
    };
    let subject =
        (naming.name.clone(), property.map(|at| naming.prop_name(at)).unwrap_or_default());
    Ok(Some((subject, script(types, form, (hash, naming), property, steps)?)))
}

/// The statement that `word` names: a lemma, or `NAME.PROPERTY`. A function alone has no property.
fn statement<'a>(types: Types<'a>, word: &Sexp) -> Result<(&'a Declaration, Option<usize>)> {
    let name = word.name("a lemma or a property")?;
    let function = |name: &str| -> Result<_> {
        let declared = types.scope.definition(name, word.span)?;
        Ok(declared.filter(|declared| types.env.func(&declared.hash()).is_some()))
    };
    let mut readings = Vec::from_iter(function(name)?.map(|it| (it, it.naming.lemma.then_some(0))));
    let mut nearest = Vec::new();
    for (dot, _) in name.match_indices('.') {
        let Some(declared) = function(&name[..dot])? else { continue };
        let properties = &declared.naming.prop_names;
        let index = properties.iter().position(|property| *property == name[dot + 1..]);
        readings.extend(index.map(|index| (declared, Some(index))));
        nearest.extend(properties.iter().map(|property| format!("{}.{property}", &name[..dot])));
    }
    match readings[..] {
        [only] => Ok(only),
        [(a, _), (b, _), ..] => Err(word.error(format!(
            "`{name}` could be about `{}` or about `{}`; rename one",
            a.naming.name, b.naming.name
        ))),
        [] => {
            let lemmas = types.scope.names.iter().filter(|(_, naming)| naming.lemma);
            let known = lemmas.map(|(_, naming)| &naming.name).chain(&nearest).map(String::as_str);
            Err(word.error(unknown("lemma or property", name, known)))
        }
    }
}

/// The script for `property` of a definition, or with none for the end of its recursion.
fn script(
    types: Types,
    form: &Form,
    (hash, naming): (Hash, &Naming),
    property: Option<usize>,
    steps: &[Sexp],
) -> Result<Script> {
    let func = naming.references.restore(types.env.func(&hash).expect("only functions have steps"));
    let (binders, names) = match property.filter(|_| !naming.lemma) {
        Some(index) => (func.props[index].binders.clone(), naming.binder_names.get(index)),
        None => (parameters(&func), Some(&naming.param_names)),
    };
    let mut variables = names.cloned().unwrap_or_default();
    variables.extend((variables.len()..binders.len()).map(|at| format!("x{}", at + 1)));
    variables.truncate(binders.len());

    let is_generic = naming.lemma || property.is_none();
    let types = Types { params: if is_generic { &naming.tyvar_names } else { &[] }, ..types };
    let mut body = Body::new(types, None);
    variables.iter().zip(&binders).for_each(|(name, ty)| body.bind(name, ty.clone()));
    let mut reader = Reader { body, form, hash, property, binders, is_inductive: false };
    let steps = reader.steps(steps, 0)?;
    let (file, place) = (form.source().name().to_owned(), reader.place(&form.sexp, 2));
    Ok(Script { file, place, variables: variables.clone(), steps })
}

/// The types of the lambdas that a body starts with.
fn parameters(func: &Func) -> Vec<Ty> {
    let types = std::iter::successors(Some(&func.ty), |ty| match ty {
        Ty::Fun(_, to) => Some(to),
        _ => None,
    });
    types.take(func.arity()).filter_map(|ty| ty.children().next().cloned()).collect()
}

struct Reader<'a> {
    body: Body<'a>,
    form: &'a Form,
    /// The definition, the property and the variables that the script is about.
    hash: Hash,
    property: Option<usize>,
    binders: Vec<Ty>,
    is_inductive: bool,
}

fn head(sexp: &Sexp) -> Option<(&str, &[Sexp])> {
    let (head, args) = sexp.parens()?.split_first()?;
    Some((head.symbol()?, args))
}

impl<'a> Reader<'a> {
    /// `sexp` up to its first `shown` items.
    fn place(&self, sexp: &Sexp, shown: usize) -> Place {
        let (source, items) = (self.form.source(), sexp.parens().unwrap_or_default());
        let end = items.get(shown - 1).filter(|_| items.len() > shown).map(|last| last.span.end);
        let start = items.first().map_or(sexp.span.end, |head| head.span.start);
        let words = source.text()[start..end.unwrap_or(sexp.span.end)].split_whitespace();
        let mut text = format!("({}", Vec::from_iter(words.take(SHOWN)).join(" "));
        match text.char_indices().nth(SHOWN) {
            Some((cut, _)) => text.replace_range(cut.., "…"),
            None => text += if end.is_some() { " …)" } else { "" },
        }
        let (line, column) = source.position(sexp.span.start);
        Place { line, column, text }
    }

    fn steps(&mut self, mut sexps: &'a [Sexp], depth: usize) -> Result<Vec<Step>> {
        let (mut steps, mut is_first) = (Vec::new(), depth == 0);
        while let Some((sexp, rest)) = sexps.split_first() {
            if depth > DEEPEST {
                return Err(sexp
                    .span
                    .limit(format!("steps nest deeper than the limit of {DEEPEST}")));
            }
            let is_case = |sexp: &&Sexp| head(sexp).is_some_and(|(word, _)| word == "case");
            let divides = head(sexp).is_some_and(|(word, _)| matches!(word, "induct" | "cases"));
            let arms;
            (arms, sexps) =
                rest.split_at(rest.iter().take_while(|it| divides && is_case(it)).count());
            let outer = self.body.locals.len();
            match self.step(sexp, arms, is_first, depth) {
                Ok(actions) => steps.extend(actions.into_iter().map(|action| {
                    let shown = if matches!(action, Action::Have(..)) { 2 } else { usize::MAX };
                    Step { place: self.place(sexp, shown), action }
                })),
                Err(problem) => self.body.recover(problem)?,
            }
            self.body.unbind(outer);
            is_first = false;
        }
        Ok(steps)
    }

    fn step(
        &mut self,
        sexp: &'a Sexp,
        arms: &'a [Sexp],
        is_first: bool,
        depth: usize,
    ) -> Result<Vec<Action>> {
        let expected = |shape: &str| Err(sexp.error(format!("expected {shape}")));
        let Some((word, args)) = head(sexp) else { return Err(sexp.error(STEPS)) };
        self.is_inductive |= matches!(word, "induct" | "measure");
        Ok(vec![match (word, args) {
            ("induct" | "measure", _) if !is_first => {
                return Err(sexp.error(
                    "an induction is the first step of a proof; for a second one, state a lemma",
                ));
            }
            ("induct", [_, ..]) => return self.induct(args, arms, depth),
            ("induct", _) => return expected("(induct VARIABLE ...) or (induct CALL)"),
            ("measure", [_, ..]) => Action::Measure(self.measure(args)?),
            ("measure", _) => return expected("(measure TERM ...)"),
            ("cases", [value]) => self.cases(value, arms, depth)?,
            ("cases", _) => return expected("(cases TERM), with each (case ...) after it"),
            ("case", _) => {
                return Err(sexp.error(
                    "a `case` comes right after (cases TERM), (induct VARIABLE) or another `case`",
                ));
            }
            ("have", [claim, steps @ ..]) => {
                Action::Have(self.phrase(claim, &Ty::Bool)?, self.steps(steps, depth + 1)?)
            }
            ("have", _) => return expected("(have CLAIM STEP ...)"),
            ("use", [lemma, args @ ..]) => self.usage(lemma, args)?,
            ("use", _) => {
                return expected("(use LEMMA ARGUMENT ...) or (use hypothesis ARGUMENT ...)");
            }
            ("unfold", [call]) => Action::Unfold(self.call(call)?),
            ("unfold", _) => return expected("(unfold CALL)"),
            _ => return Err(sexp.error(STEPS)),
        }])
    }

    /// `term`, with all its types written in and as the kernel has them.
    fn finished(&mut self, mut term: Term, sexp: &Sexp) -> Result<Phrase> {
        self.body.finish(&mut term, sexp.span)?;
        let names = self.body.types.scope.names;
        References::erase(&mut term, names);
        // The steps then still serve when their function gets a new body.
        let Ok(()) = each_node::<Infallible>(&mut term, |node| {
            if let Term::Ref(hash, types) = node
                && *hash == self.hash
            {
                *node = Term::SelfRef(std::mem::take(types));
            }
            Ok(())
        });
        let scope = Vec::from_iter(self.body.locals.iter().map(|(_, ty)| ty.clone()));
        Ok(Phrase { scope: self.plain(&scope, sexp)?, term })
    }

    fn plain(&mut self, types: &[Ty], sexp: &Sexp) -> Result<Vec<Ty>> {
        let plain = |ty: &Ty| {
            let solved = self.body.unknowns.solved(ty);
            let mut ty = solved.map_err(|failure| self.body.unsolved(failure, sexp.span))?;
            References::erase(&mut ty, self.body.types.scope.names);
            Ok(ty)
        };
        types.iter().map(plain).collect()
    }

    fn phrase(&mut self, sexp: &'a Sexp, ty: &Ty) -> Result<Phrase> {
        let term = self.body.node(sexp, ty, 0)?;
        self.finished(term, sexp)
    }

    fn of_any_type(&mut self, sexp: &'a Sexp) -> Result<(Phrase, Ty)> {
        let ty = self.body.unknowns.fresh();
        Ok((self.phrase(sexp, &ty)?, self.body.unknowns.head(&ty).clone()))
    }

    /// A function with all its arguments.
    fn call(&mut self, sexp: &'a Sexp) -> Result<Phrase> {
        let (phrase, _) = self.of_any_type(sexp)?;
        let (mut function, mut count) = (&phrase.term, 0);
        while let Term::App(inner, _) = function {
            (function, count) = (inner, count + 1);
        }
        let hash = match function {
            Term::Ref(hash, _) => Some(hash),
            Term::SelfRef(_) => Some(&self.hash),
            _ => None,
        };
        match hash.and_then(|hash| self.body.types.env.func(hash)) {
            Some(func) if func.arity() == count => Ok(phrase),
            _ => Err(sexp.error("expected a call of a defined function, with all its arguments")),
        }
    }

    fn measure(&mut self, terms: &'a [Sexp]) -> Result<Vec<Phrase>> {
        let term = |sexp: &'a Sexp| match self.of_any_type(sexp)? {
            (phrase, Ty::Int | Ty::Data(..)) => Ok(phrase),
            (_, ty) => Err(sexp.error(format!(
                "an induction is on an Int or a datatype, not on {}",
                self.body.show(&ty)
            ))),
        };
        terms.iter().map(term).collect()
    }

    fn induct(&mut self, args: &'a [Sexp], arms: &'a [Sexp], depth: usize) -> Result<Vec<Action>> {
        let (order, is_split) = match args {
            [call] if call.parens().is_some() => (Action::Recursion(self.call(call)?), false),
            _ => {
                let terms = self.measure(args)?;
                if let Some((other, _)) =
                    args.iter().zip(&terms).find(|(_, it)| !matches!(it.term, Term::Var(_)))
                {
                    return Err(other
                        .error("expected a variable; for any other term, write (measure TERM)"));
                }
                let is_data = self.of_any_type(&args[0])?.1 != Ty::Int;
                (Action::Measure(terms), is_data)
            }
        };
        match arms.first() {
            _ if is_split => Ok(vec![order, self.cases(&args[0], arms, depth)?]),
            Some(arm) => {
                Err(arm.error("this induction makes no cases; write (cases TERM) after it"))
            }
            None => Ok(vec![order]),
        }
    }

    fn cases(&mut self, value: &'a Sexp, sexps: &'a [Sexp], depth: usize) -> Result<Action> {
        let (phrase, ty) = self.of_any_type(value)?;
        if !matches!(ty, Ty::Bool | Ty::Data(..)) {
            let shown = self.body.show(&ty);
            return Err(
                value.error(format!("only a Bool or a datatype has cases, and this is {shown}"))
            );
        }
        let mut arms: Vec<Arm> = Vec::new();
        for sexp in sexps {
            let Some((_, [pattern, steps @ ..])) = head(sexp) else {
                return Err(sexp.error("expected (case PATTERN STEP ...)"));
            };
            let flat = || {
                pattern.error(
                    "a case is `true`, `false`, or a constructor with a variable for each field",
                )
            };
            let (index, parts) = match self.body.whole_pattern(pattern, &ty, 0)? {
                Pattern::Truth(truth) => (usize::from(!truth), Vec::new()),
                Pattern::Constructor(ctor, parts) => (ctor.index as usize, parts),
                _ => return Err(flat()),
            };
            if arms.iter().any(|arm| arm.index == index) {
                return Err(pattern.error("there is already a `case` for this"));
            }
            let (outer, mut fields) = (self.body.locals.len(), Vec::new());
            for part in parts {
                let Pattern::Any(name, ty) = part else { return Err(flat()) };
                fields.push(if name.starts_with('_') { String::new() } else { name.to_owned() });
                self.body.bind(name, ty);
            }
            let steps = self.steps(steps, depth + 1)?;
            self.body.unbind(outer);
            arms.push(Arm { place: self.place(sexp, 2), index, fields, steps });
        }
        Ok(Action::Cases(phrase, arms))
    }

    fn usage(&mut self, word: &'a Sexp, args: &'a [Sexp]) -> Result<Action> {
        if word.symbol() == Some("hypothesis") {
            if !self.is_inductive {
                return Err(word.error("there is no hypothesis; start the proof with (induct ...)"));
            }
            return Ok(Action::Hypothesis(self.arguments(word, args, &self.binders.clone())?));
        }
        let (declared, property) = statement(self.body.types, word)?;
        let (hash, naming) = (declared.hash(), &declared.naming);
        let Some(property) = property else { return Err(word.error(needs_property(naming))) };
        if (hash, Some(property)) == (self.hash, self.property) {
            return Err(word.error(
                "a statement cannot prove itself; at smaller values, write (use hypothesis ...)",
            ));
        }
        let func = self.body.types.env.func(&hash).expect("a statement is in a function");
        let func = naming.references.restore(func);
        let type_args = args.first().and_then(Sexp::brackets);
        let args = &args[usize::from(type_args.is_some())..];
        let name = word.symbol().unwrap_or_default();
        let mention = Mention { name, span: word.span, type_args: type_args.unwrap_or_default() };
        let types =
            self.body.type_args(mention, if naming.lemma { func.type_params } else { 0 })?;
        let binders = match naming.lemma {
            true => parameters(&func).iter().map(|ty| ty.substitute(&types)).collect(),
            false => func.props[property].binders.clone(),
        };
        let args = if args.is_empty() { Vec::new() } else { self.arguments(word, args, &binders)? };
        let definition = (hash != self.hash).then_some(hash);
        Ok(Action::Use(Lemma { definition, property, types: self.plain(&types, word)? }, args))
    }

    fn arguments(&mut self, word: &Sexp, args: &'a [Sexp], binders: &[Ty]) -> Result<Vec<Phrase>> {
        if args.len() != binders.len() {
            let (name, takes) =
                (word.symbol().unwrap_or_default(), counted(binders.len(), "argument"));
            return Err(word.error(format!(
                "`{name}` takes {takes}, one for each of its variables, not {}",
                args.len()
            )));
        }
        // A later argument may fix the type of an earlier one.
        let terms = args.iter().zip(binders).map(|(arg, ty)| self.body.node(arg, ty, 0));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        terms.into_iter().zip(args).map(|(term, arg)| self.finished(term, arg)).collect()
    }
}

/// Says that a function is no statement.
fn needs_property(Naming { name, prop_names, .. }: &Naming) -> String {
    let example = prop_names.first().map_or("PROPERTY", String::as_str);
    format!("`{name}` is a function; name one of its properties, as in `{name}.{example}`")
}
