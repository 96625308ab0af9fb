//! The file in which a project keeps the results of its assumptions.

use std::{fs::File, path::PathBuf, time::SystemTime};

use oath_law::assumptions::{FILE, Observations, Record, Time, Tried};

use super::Rules;
use crate::{
    error::{Error, Result},
    files::{self, Kind, folder_of},
    project,
};

impl Rules {
    pub fn record_path(&self) -> PathBuf {
        self.path.with_file_name(FILE)
    }

    fn record(&self) -> Result<Record> {
        let path = self.record_path();
        let text = project::read_if_there(&path)?;
        let record = text.map_or(Ok(Record::default()), |text| Record::parse(&text));
        record.map_err(|why| Error::Refused(format!("cannot use {}: {why}", path.display())))
    }

    /// The results on record, as of now. A project with no assumption never reads the file.
    pub fn observations(&self) -> Result<Observations> {
        let has_any = !self.config.assumptions.is_empty();
        let record = if has_any { self.record()? } else { Record::default() };
        Ok(Observations { as_of: Time::of(SystemTime::now()), record })
    }

    /// Adds `tried` to the file as it is now, so that runs side by side lose none of their results.
    pub fn add_result(&self, tried: Tried) -> Result<()> {
        let path = self.record_path();
        let locked = File::open(folder_of(&path)).and_then(|it| it.lock().map(|()| it));
        let _folder = locked.map_err(|source| Error::Write { path: path.clone(), source })?;
        let mut record = self.record()?;
        record.add(tried);
        files::write(&path, Kind::AssumptionResults, record.to_string())
    }
}
