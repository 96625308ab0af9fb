//! Plain tar, written the same way every time and read strictly.

use std::{collections::BTreeMap, io};

use tar::{Archive, Builder, EntryType, Header};

use crate::{Refusal, Result, refuse};

/// The largest bundle.
pub const MAX_BUNDLE_BYTES: usize = 64 << 20;

/// The largest file in a bundle.
pub const MAX_MEMBER_BYTES: usize = 16 << 20;

const BLOCK: usize = 512;

pub fn write(members: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    let unwritable = |error: io::Error| Refusal(error.to_string());
    let mut builder = Builder::new(Vec::new());
    for (path, bytes) in members {
        check_member(path, bytes.len() as u64)?;
        let mut header = Header::new_ustar();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        builder.append_data(&mut header, path, &bytes[..]).map_err(unwritable)?;
    }
    let bytes = builder.into_inner().map_err(unwritable)?;
    check_whole(&bytes).map(|()| bytes)
}

fn check_whole(bytes: &[u8]) -> Result<()> {
    match bytes {
        _ if bytes.len() > MAX_BUNDLE_BYTES => {
            refuse(format!("it is over the limit of {} MiB", MAX_BUNDLE_BYTES >> 20))
        }
        [] => refuse("it is empty"),
        [0x1F, 0x8B, ..] => refuse("it is compressed, and a bundle is plain tar; run gunzip first"),
        _ => Ok(()),
    }
}

fn check_member(path: &str, size: u64) -> Result<()> {
    if size > MAX_MEMBER_BYTES as u64 {
        return refuse(format!("{path:?} is over the limit of {} MiB", MAX_MEMBER_BYTES >> 20));
    }
    if path.starts_with('/') || path.split(['/', '\\']).any(|part| part == "..") {
        return refuse(format!("the path {path:?} leads outside it"));
    }
    Ok(())
}

/// The files, by path. Padding must be zero, so that no damaged byte goes unnoticed.
pub fn read(bytes: &[u8]) -> Result<BTreeMap<String, &[u8]>> {
    check_whole(bytes)?;
    // The library's own messages quote raw bytes of the header.
    let unreadable = |_| Refusal("it is not a tar archive, or is damaged or cut short".to_owned());
    let is_zero = |bytes: &[u8]| bytes.iter().all(|byte| *byte == 0);
    let (mut members, mut end) = (BTreeMap::new(), 0);
    let mut archive = Archive::new(bytes);
    for entry in archive.entries().map_err(unreadable)?.raw(true) {
        let entry = entry.map_err(unreadable)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        check_member(&path, entry.size())?;
        let (start, size) = (entry.raw_file_position() as usize, entry.size() as usize);
        end = start + size.next_multiple_of(BLOCK);
        let Some((content, padding)) = bytes.get(start..end).map(|all| all.split_at(size)) else {
            return refuse(format!("it is cut short in {path:?}"));
        };
        match entry.header().entry_type() {
            _ if !is_zero(padding) => return refuse(format!("it is damaged after {path:?}")),
            // Other programs add folders, and records of times and owners.
            EntryType::Directory | EntryType::XHeader | EntryType::XGlobalHeader => {}
            EntryType::Regular => {
                if members.insert(path.trim_start_matches("./").to_owned(), content).is_some() {
                    return refuse(format!("it holds {path:?} twice"));
                }
            }
            _ => return refuse(format!("{path:?} is not a plain file")),
        }
    }
    match &bytes[end..] {
        rest if rest.len() < 2 * BLOCK => refuse("it is cut short"),
        rest if !is_zero(rest) => refuse("it is damaged at its end"),
        _ => Ok(members),
    }
}
