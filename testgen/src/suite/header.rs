use serde::{Deserialize, Serialize};

use super::{Guarantee, Hints};

pub(super) const FORMAT: &str = "quiesco-suite";
pub(super) const VERSION: u64 = 1;

/// The first line of a suite file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Header {
    pub format: String,
    pub version: u64,
    pub method: String,
    pub guarantee: Guarantee,
    pub seed: u64,
    pub needs_reset: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<String>,
    pub proof: Hints,
    /// The text of a DOT file.
    pub specification: Option<String>,
}
