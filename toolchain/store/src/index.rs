//! `.index/`: where in a large file the lines of each key are.
//!
//! An index holds positions and never content, which is read from the file itself. It counts only
//! while the file has the inode, size and time of change that it records, so one that was copied,
//! committed or left behind by another program is made again.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
};

use oath_kernel::lang::Hash;

const FOLDER: &str = ".index";

/// Any other format is made again, like a stale index.
const FORMAT: &[u8; 16] = b"oath-index/1\n\0\0\0";

/// The format and the file's stamp. Two numbers follow: the bytes indexed, and the entries.
const STAMPED: usize = FORMAT.len() + 4 * 8;
const HEADER: usize = STAMPED + 2 * 8;

/// How many appended bytes each reader goes through, before one adds them to the index.
const LONGEST_TAIL: u64 = 1 << 18;

/// The start of a key's hash, and the position of a line. They sort as bytes.
type Entry = [u8; 16];

/// The keys of a line, or `None` if the file cannot be indexed.
pub(crate) type Keys<'a> = dyn FnMut(&[u8]) -> Option<Vec<String>> + 'a;

/// One file of lines, ready for lookups.
#[derive(Default)]
pub(crate) struct Indexed {
    file: Option<File>,
    table: Option<Table>,
    /// For the lines after those that the table covers, sorted.
    tail: Vec<Entry>,
}

/// An index file that fits.
struct Table {
    file: File,
    covers: u64,
    entries: u64,
}

fn entry(key: &str, position: u64) -> Entry {
    let start = Hash::of(key.as_bytes()).0[..8].try_into().expect("eight bytes");
    (u128::from(u64::from_be_bytes(start)) << 64 | u128::from(position)).to_be_bytes()
}

fn number(bytes: &[u8]) -> u64 {
    u64::from_be_bytes(bytes.try_into().expect("eight bytes"))
}

fn stamp(file: &File) -> io::Result<Vec<u8>> {
    let it = file.metadata()?;
    let numbers =
        [it.ino(), it.size(), it.ctime().cast_unsigned(), it.ctime_nsec().cast_unsigned()];
    Ok([&FORMAT[..], numbers.map(u64::to_be_bytes).as_flattened()].concat())
}

fn table_path(root: &Path, file: &str) -> PathBuf {
    root.join(FOLDER).join(file.replace('/', "-"))
}

impl Table {
    fn open(path: &Path, stamp: &[u8], write: bool) -> Option<Self> {
        // A store may come from anywhere, and opening a pipe would never end.
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        let (file, mut header) =
            (OpenOptions::new().read(true).write(write).open(path).ok()?, [0; HEADER]);
        file.read_exact_at(&mut header, 0).ok()?;
        let (covers, entries) = (number(&header[STAMPED..][..8]), number(&header[STAMPED + 8..]));
        let is_whole =
            entries.checked_mul(16) == file.metadata().ok()?.len().checked_sub(HEADER as u64);
        (header[..STAMPED] == *stamp && is_whole).then_some(Self { file, covers, entries })
    }

    fn entry(&self, at: u64) -> io::Result<Entry> {
        let mut entry = Entry::default();
        self.file.read_exact_at(&mut entry, HEADER as u64 + 16 * at).map(|()| entry)
    }

    /// Its entries from `first` to `last`.
    fn between(&self, first: &Entry, last: &Entry) -> io::Result<Vec<Entry>> {
        let (mut low, mut high) = (0, self.entries);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if self.entry(middle)? < *first { (middle + 1, high) } else { (low, middle) };
        }
        let onward = (low..self.entries).map(|at| self.entry(at));
        onward.take_while(|entry| !entry.as_ref().is_ok_and(|entry| entry > last)).collect()
    }
}

impl Indexed {
    /// `None` if `keys` refuses a line. A file that is not there has no lines.
    pub fn open(root: &Path, name: &str, keys: &mut Keys) -> io::Result<Option<Self>> {
        let file = match File::open(root.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Some(Self::default()));
            }
            opened => opened?,
        };
        let (path, stamp) = (table_path(root, name), stamp(&file)?);
        let table = Table::open(&path, &stamp, false);
        let start = table.as_ref().map_or(0, |table| table.covers);
        let (mut reader, mut line, mut end, mut tail) =
            (BufReader::new(&file), Vec::new(), start, Vec::new());
        reader.seek(SeekFrom::Start(start))?;
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            let Some(keys) = keys(&line) else { return Ok(None) };
            tail.extend(keys.iter().map(|key| entry(key, end)));
            end += line.len() as u64;
            line.clear();
        }
        tail.sort_unstable();
        let indexed = Self { file: Some(file), table, tail };
        if indexed.table.is_none() || end - start > LONGEST_TAIL {
            // Reading needs no write permission, and only takes longer without it.
            let _ = indexed.save(&path, &stamp, end);
        }
        Ok(Some(indexed))
    }

    /// Whether an index of the file `name` fits it.
    pub fn is_current(root: &Path, name: &str) -> bool {
        Appending::begin_as(root, name, false).is_some()
    }

    fn save(&self, path: &Path, stamp: &[u8], covers: u64) -> io::Result<()> {
        let folder = path.parent().expect("it is in the index's folder");
        match fs::create_dir(folder) {
            Ok(()) => fs::write(folder.join(".gitignore"), "*\n")?,
            Err(error) if !folder.symlink_metadata().is_ok_and(|it| it.is_dir()) => {
                return Err(error);
            }
            Err(_) => {}
        }
        let mut old = Vec::new();
        if let Some(mut table) = self.table.as_ref().map(|table| &table.file) {
            table.seek(SeekFrom::Start(HEADER as u64)).and_then(|_| table.read_to_end(&mut old))?;
        }
        let mut entries = [old.as_chunks::<16>().0, &self.tail].concat();
        entries.sort();
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        let counts = [covers, entries.len() as u64].map(u64::to_be_bytes);
        [stamp, counts.as_flattened(), entries.as_flattened()]
            .iter()
            .try_for_each(|part| new.write_all(part))?;
        new.as_file().sync_data()?;
        Ok(new.persist(path).map(drop)?)
    }

    /// The lines that have `key`, in order and with their line ends. Rarely, another comes too.
    pub fn lines(&self, key: &str) -> io::Result<Vec<u8>> {
        let (Some(file), first, last) = (&self.file, entry(key, 0), entry(key, u64::MAX)) else {
            return Ok(Vec::new());
        };
        let mut entries =
            self.table.as_ref().map_or(Ok(Vec::new()), |it| it.between(&first, &last))?;
        let onward = &self.tail[self.tail.partition_point(|entry| *entry < first)..];
        entries.extend(onward.iter().take_while(|entry| **entry <= last));
        let (mut reader, mut lines) = (BufReader::with_capacity(2048, file), Vec::new());
        for entry in entries {
            reader.seek(SeekFrom::Start(number(&entry[8..])))?;
            reader.read_until(b'\n', &mut lines)?;
        }
        Ok(lines)
    }
}

/// An index that fitted its file just before lines were added to the end of that.
pub(crate) struct Appending {
    file: File,
    table: Table,
}

impl Appending {
    pub fn begin(root: &Path, name: &str) -> Option<Self> {
        Self::begin_as(root, name, true)
    }

    fn begin_as(root: &Path, name: &str, write: bool) -> Option<Self> {
        let file = File::open(root.join(name)).ok()?;
        let table = Table::open(&table_path(root, name), &stamp(&file).ok()?, write)?;
        Some(Self { file, table })
    }

    /// Keeps the index valid for the lines that it covers. If that fails, it is made again.
    pub fn end(self) {
        let _ = stamp(&self.file).and_then(|stamp| self.table.file.write_all_at(&stamp, 0));
    }
}
