//! Results for people and for CI servers.
//!
//! This crate is an internal part of `quiesco`. Depend on that crate, whose interface is stable.

mod graphviz;
pub mod junit;
pub mod page;
mod picture;
mod replay;

pub use graphviz::DrawError;
pub use picture::{Picture, View};
pub use replay::Replay;
