//! Orders several files so that each name is defined before it is used.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::{Form, FormKind, Source, uses};

/// A file's index, and a form's index in it.
type Place = (usize, usize);

/// The forms of `sources`, in [`order`]. Whatever cannot be read comes first, so that an elaborator
/// admits nothing, and can still [look for other errors](crate::Elaborator::every_error).
pub fn forms_of(sources: &[Source]) -> Vec<Form> {
    let mut forms = order(sources.iter().map(Form::all).collect());
    forms.sort_by_key(|form| form.kind() != FormKind::Unreadable);
    forms
}

/// Merges the forms of `files`. Each file keeps its own order, and stays in one piece unless files
/// need each other. A form waits for every other file that declares a word of it, so that a second
/// meaning is seen whichever file was given first. A true cycle is left for the elaborator.
pub fn order(files: Vec<Vec<Form>>) -> Vec<Form> {
    let needs = needs(&files, uses::all_words, None);
    let mut bare_needs = None;
    // For each file, the needs of all its forms that may still be unmet.
    let mut waiting: Vec<Vec<Place>> = needs.iter().map(|forms| forms.concat()).collect();
    let mut done = vec![0; files.len()];
    let mut unfinished: BTreeSet<usize> =
        (0..files.len()).filter(|&f| !files[f].is_empty()).collect();
    let mut ordered = Vec::new();
    while let Some(&first) = unfinished.first() {
        let met = |&(file, form): &Place| form < done[file];
        let whole = unfinished.iter().find(|&&file| {
            while waiting[file].pop_if(|need| met(need)).is_some() {}
            waiting[file].is_empty()
        });
        let prefix = |needs: &Needs| {
            unfinished.iter().find_map(|&file| {
                let ready = needs[file][done[file]..].iter().take_while(|it| it.iter().all(met));
                Some((file, done[file] + ready.count())).filter(|&(_, end)| end > done[file])
            })
        };
        let (file, end) = match whole {
            Some(&file) => (file, files[file].len()),
            None => prefix(&needs)
                .or_else(|| {
                    prefix(
                        bare_needs.get_or_insert_with(|| self::needs(&files, Form::uses, Some(1))),
                    )
                })
                .unwrap_or((first, done[first] + 1)),
        };
        ordered.extend_from_slice(&files[file][done[file]..end]);
        done[file] = end;
        if end == files[file].len() {
            unfinished.remove(&file);
        }
    }
    ordered
}

/// For each form of each file, the forms of other files that must come first.
type Needs = Vec<Vec<Vec<Place>>>;

/// Each of a form's `words` is awaited from the other files that define it, the nearest earlier one
/// first, and from no more than `at_most` of them.
fn needs(files: &[Vec<Form>], words: fn(&Form) -> BTreeSet<&str>, at_most: Option<usize>) -> Needs {
    // For each name, the last form of each file that defines it.
    let mut definers: HashMap<&str, BTreeMap<usize, usize>> = HashMap::new();
    for (file, forms) in files.iter().enumerate() {
        for (index, form) in forms.iter().enumerate() {
            for name in form.defines() {
                definers.entry(name).or_default().insert(file, index);
            }
        }
    }
    let of_file = |(file, forms): (usize, &Vec<Form>)| {
        let definers = |name: &str| {
            let places = definers.get(name).into_iter();
            let places =
                places.flat_map(move |it| it.range(..file).rev().chain(it.range(file + 1..)));
            places.map(|(file, form)| (*file, *form)).take(at_most.unwrap_or(usize::MAX))
        };
        let mut own: HashSet<&str> = HashSet::new();
        let mut needs = Vec::new();
        for form in forms {
            let is_own =
                |word: &str| own.contains(word) || own.contains(&*form.header.own_name(word));
            let foreign = words(form).into_iter().filter(|word| !is_own(word));
            let names = foreign.flat_map(|word| form.readings(word));
            needs.push(names.flat_map(|name| Vec::from_iter(definers(&name))).collect());
            own.extend(form.defines());
        }
        needs
    };
    files.iter().enumerate().map(of_file).collect()
}
