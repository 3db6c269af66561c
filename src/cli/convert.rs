//! `quiesco convert`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::console::{Console, Outcome, Report, Status};
use super::options::{ModelOutput, Reading};

/// Write a model in another format
#[derive(Args)]
#[command(after_help = "Example: quiesco convert door.aut -o door.dot")]
pub struct Convert {
    /// The model
    model: PathBuf,
    /// Drop unreachable states, and merge equivalent ones
    #[arg(long, alias = "minimise")]
    minimize: bool,
    #[command(flatten)]
    output: ModelOutput,
    #[command(flatten)]
    reading: Reading,
}

impl Convert {
    pub fn run(self, console: &mut Console) -> Outcome {
        let format = self.output.format()?;
        let mut model = self.reading.load(&self.model, console)?;
        if self.minimize {
            model = model.minimized();
        }
        self.output.save(&model, console)?;
        Ok(Report { status: Status::Success, text: String::new(), json: json!({ "format": format.to_string() }) })
    }
}
