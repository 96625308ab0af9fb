//! Turns the patterns of a `match` into the tests that its author would have spelled out.
//!
//! The first arm that can still apply says what is tested next: the leftmost part that it cares about.

use oath_kernel::lang::{Env, Term, Ty};

use crate::diagnostic::Span;
use crate::{Constructor, Names};

/// The most arms that are looked at, over all tests. Patterns can need exponentially many tests.
const MOST_STEPS: usize = 4_000_000;

/// A value that is matched: its position among the locals.
pub(super) type Subject = usize;

pub(super) enum Pattern<'a> {
    /// A variable. One that is not wanted has no name.
    Any(&'a str, Ty),
    Constructor(Constructor, Vec<Pattern<'a>>),
    Truth(bool),
    /// A number, a character or a string, and where it is written.
    Literal(Term, Span),
}

pub(super) enum Decision<'a> {
    /// The arm at this position, and its variables.
    Arm(usize, Vec<(Subject, &'a str, Ty)>),
    /// For each constructor, how many fields it has and what follows. They come in the order in
    /// which the author reaches them, since an earlier arm can fix the type of a later one.
    Constructors(Subject, Vec<(Constructor, usize, Decision<'a>)>),
    /// Whether the subject equals the literal, or is true.
    Test(Subject, Option<Term>, Box<[Decision<'a>; 2]>),
}

pub(super) enum Undecided {
    /// Patterns for values that no arm takes.
    Missing(Vec<String>),
    TooLarge,
}

/// An arm that may still apply.
#[derive(Clone)]
struct Row<'p, 'a> {
    arm: usize,
    /// What it still has to test, the leftmost last.
    tests: Vec<(Subject, &'p Pattern<'a>)>,
    variables: Vec<(Subject, &'a str, Ty)>,
}

impl<'p, 'a> Row<'p, 'a> {
    /// Puts `patterns`, for the subjects from `first` on, at this position among the tests.
    fn add(&mut self, at: usize, first: Subject, patterns: &'p [Pattern<'a>]) {
        for (subject, pattern) in patterns.iter().enumerate().map(|(index, it)| (first + index, it))
        {
            match pattern {
                Pattern::Any("", _) => {}
                Pattern::Any(name, ty) => self.variables.push((subject, name, ty.clone())),
                _ => self.tests.insert(at, (subject, pattern)),
            }
        }
    }

    fn test_of(&self, subject: Subject) -> Option<(usize, &'p Pattern<'a>)> {
        let at = self.tests.iter().rposition(|(tested, _)| *tested == subject)?;
        Some((at, self.tests[at].1))
    }
}

/// What a test on the way has found.
enum Known {
    /// The constructor, and the subjects that are its fields.
    Constructor(Constructor, std::ops::Range<Subject>),
    Truth(bool),
    Literal(Span),
}

pub(super) struct Decider<'d> {
    env: &'d Env,
    names: &'d Names,
    text: &'d str,
    root: Subject,
    path: Vec<(Subject, Known)>,
    steps: usize,
    /// For each arm, how many ways lead to it.
    pub reached: Vec<usize>,
}

impl<'d> Decider<'d> {
    /// `text` is the source that the patterns are in.
    pub fn new(env: &'d Env, names: &'d Names, text: &'d str, root: Subject) -> Self {
        Self { env, names, text, root, path: Vec::new(), steps: 0, reached: Vec::new() }
    }

    /// `locals` is how many variables are in scope.
    pub fn decide<'a>(
        &mut self,
        patterns: &[Pattern<'a>],
        locals: usize,
    ) -> Result<Decision<'a>, Undecided> {
        self.reached = vec![0; patterns.len()];
        let rows = patterns.iter().enumerate().map(|(arm, pattern)| {
            let mut row = Row { arm, tests: Vec::new(), variables: Vec::new() };
            row.add(0, self.root, std::slice::from_ref(pattern));
            row
        });
        self.among(rows.collect(), locals)
    }

    fn among<'a>(
        &mut self,
        mut rows: Vec<Row<'_, 'a>>,
        locals: usize,
    ) -> Result<Decision<'a>, Undecided> {
        let Some(first) = rows.first() else {
            return Err(Undecided::Missing(vec![self.spell(self.root, 0)]));
        };
        match first.tests.last().copied() {
            None => {
                let Row { arm, variables, .. } = rows.swap_remove(0);
                self.reached[arm] += 1;
                Ok(Decision::Arm(arm, variables))
            }
            Some((subject, Pattern::Constructor(ctor, _))) => {
                self.by_constructor(subject, *ctor, rows, locals)
            }
            Some((subject, literal)) => self.by_literal(subject, literal, rows, locals),
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Undecided> {
        self.steps += steps;
        if self.steps > MOST_STEPS { Err(Undecided::TooLarge) } else { Ok(()) }
    }

    #[inline(never)]
    fn by_constructor<'a>(
        &mut self,
        subject: Subject,
        Constructor { hash, .. }: Constructor,
        rows: Vec<Row<'_, 'a>>,
        locals: usize,
    ) -> Result<Decision<'a>, Undecided> {
        let data = self.env.data(&self.names.hash_of(&hash)).expect("the pattern was checked");
        let mut groups = vec![Vec::new(); data.ctors.len()];
        self.spend(rows.len() + groups.len())?;
        for mut row in rows {
            if let Some((at, Pattern::Constructor(ctor, fields))) = row.test_of(subject) {
                row.tests.remove(at);
                row.add(at, locals, fields);
                groups[ctor.index as usize].push(row);
            } else {
                self.spend(groups.len() * (1 + row.tests.len() + row.variables.len()))?;
                groups.iter_mut().for_each(|group| group.push(row.clone()));
            }
        }
        let mut groups = Vec::from_iter((0..).map(|index| Constructor { hash, index }).zip(groups));
        if self.path.is_empty() && groups.iter().any(|(_, rows)| rows.is_empty()) {
            let missing = groups.iter().filter(|(_, rows)| rows.is_empty());
            return Err(Undecided::Missing(
                missing.map(|(ctor, _)| self.names.constructor_name(*ctor)).collect(),
            ));
        }
        groups.sort_by_key(|(_, rows)| rows.first().map(|row| row.arm));
        let mut branches = Vec::with_capacity(groups.len());
        for (ctor, rows) in groups {
            let count = data.ctors[ctor.index as usize].len();
            self.path.push((subject, Known::Constructor(ctor, locals..locals + count)));
            branches.push((ctor, count, self.among(rows, locals + count)?));
            self.path.pop();
        }
        Ok(Decision::Constructors(subject, branches))
    }

    #[inline(never)]
    fn by_literal<'a>(
        &mut self,
        subject: Subject,
        literal: &Pattern,
        rows: Vec<Row<'_, 'a>>,
        locals: usize,
    ) -> Result<Decision<'a>, Undecided> {
        let (term, known) = match literal {
            Pattern::Literal(term, span) => (Some(term), [Some(Known::Literal(*span)), None]),
            _ => (None, [true, false].map(|truth| Some(Known::Truth(truth)))),
        };
        self.spend(1 + rows.len() / 16)?;
        let (mut yes, mut no) = (Vec::new(), Vec::new());
        for mut row in rows {
            let (at, is_yes) = match row.test_of(subject) {
                Some((at, Pattern::Truth(truth))) => (at, *truth),
                Some((at, Pattern::Literal(own, _))) if Some(own) == term => (at, true),
                Some((_, Pattern::Literal(..))) => {
                    no.push(row);
                    continue;
                }
                _ => {
                    self.spend(1 + row.tests.len() + row.variables.len())?;
                    yes.push(row.clone());
                    no.push(row);
                    continue;
                }
            };
            row.tests.remove(at);
            if is_yes { &mut yes } else { &mut no }.push(row);
        }
        let [if_yes, if_no] = known;
        let mut branch = |known: Option<Known>, rows| {
            let outer = self.path.len();
            self.path.extend(known.map(|known| (subject, known)));
            self.among(rows, locals).inspect(|_| self.path.truncate(outer))
        };
        let branches = [branch(if_yes, yes)?, branch(if_no, no)?];
        Ok(Decision::Test(subject, term.cloned(), Box::new(branches)))
    }

    /// A pattern for what is known of `subject` here.
    fn spell(&self, subject: Subject, depth: usize) -> String {
        match self.path.iter().find(|(tested, _)| *tested == subject).map(|(_, known)| known) {
            None => "_".to_owned(),
            Some(_) if depth > 8 => "…".to_owned(),
            Some(Known::Truth(truth)) => truth.to_string(),
            Some(Known::Literal(span)) => self.text[span.start..span.end].to_owned(),
            Some(Known::Constructor(ctor, fields)) => {
                let fields =
                    fields.clone().map(|field| format!(" {}", self.spell(field, depth + 1)));
                format!("({}{})", self.names.constructor_name(*ctor), String::from_iter(fields))
            }
        }
    }
}
