//! Results for people and for CI servers.
//!
//! This crate is an internal part of `quiesco`. Depend on that crate, whose interface is stable.

pub mod junit;
