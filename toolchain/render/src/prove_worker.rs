//! The results of `prove-worker`.

use std::fmt;

use oath_workspace::operations::prove_worker::{Round, Settled};

use crate::{Report, Status, Text};

impl Report for Round {
    fn status(&self) -> Status {
        let status = |job: &Settled| match job.status {
            "pending" => Status::Failed,
            "blocked" => Status::Found,
            _ => Status::Fine,
        };
        self.submissions.iter().map(status).max().unwrap_or(Status::Fine)
    }
}

impl Text for Round {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Settled { name, hash, status, detail } in &self.submissions {
            let (mark, result) = match *status {
                "accepted" => ('✓', "bound"),
                "blocked" => ('✗', "BLOCKED"),
                "pending" => ('…', "still PENDING"),
                other => ('-', other),
            };
            writeln!(f, "{mark} {name}  {hash:.12}  {result}: {detail}")?;
        }
        if self.submissions.is_empty() {
            writeln!(f, "no submission awaits a worker")
        } else {
            Ok(())
        }
    }
}
