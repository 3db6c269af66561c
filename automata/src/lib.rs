//! State machines, their operators and their file formats.
//!
//! This crate is an internal part of `quiesco`. Depend on that crate, whose interface is stable.

mod automaton;
pub mod bisimulation;
mod dfa;
pub mod format;
pub mod graph;
mod id;
mod interner;
mod label;
mod mealy;
mod model;
mod names;
mod pattern;
pub mod product;
pub mod quiescence;
mod rows;
pub mod silent;
mod subsets;
mod summary;
mod transducer;

pub use automaton::Automaton;
pub use dfa::Dfa;
pub use id::{InputId, LabelId, OutputId, StateId};
pub use interner::Interner;
pub use label::{Alphabet, Label, Role};
pub use mealy::Mealy;
pub use model::{Kind, Model, ModelError};
pub use names::StateNames;
pub use pattern::{LabelPattern, PatternError};
pub use rows::{Edge, Rows, RowsBuilder};
pub use subsets::{SetId, Step, Subsets};
pub use summary::Summary;
pub use transducer::{Transducer, TransducerBuilder};
