//! Orders several files so that each name is defined before it is used.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::Form;

/// A file's index, and a form's index in it.
type Place = (usize, usize);

/// Merges the forms of `files`. Each file keeps its own order, and stays in one piece unless files
/// need each other. A name that several other files define is awaited from the nearest earlier
/// one, or else from the first. A true cycle is left for the elaborator to report.
pub fn order(files: Vec<Vec<Form>>) -> Vec<Form> {
    let needs = needs(&files);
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
        let prefix = |&file: &usize| {
            let ready = needs[file][done[file]..].iter().take_while(|form| form.iter().all(met));
            Some((file, done[file] + ready.count())).filter(|&(_, end)| end > done[file])
        };
        let (file, end) = match whole {
            Some(&file) => (file, files[file].len()),
            None => unfinished.iter().find_map(prefix).unwrap_or((first, done[first] + 1)),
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
fn needs(files: &[Vec<Form>]) -> Vec<Vec<Vec<Place>>> {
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
        let definer = |name: &str| {
            let places = definers.get(name)?;
            let place = places.range(..file).next_back().or(places.range(file + 1..).next());
            place.map(|(file, form)| (*file, *form))
        };
        let mut own = HashSet::new();
        let mut needs = Vec::new();
        for form in forms {
            let foreign = form.uses().into_iter().filter(|name| !own.contains(name));
            needs.push(foreign.filter_map(definer).collect());
            own.extend(form.defines());
        }
        needs
    };
    files.iter().enumerate().map(of_file).collect()
}
