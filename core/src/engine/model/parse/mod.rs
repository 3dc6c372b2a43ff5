//! JSON to [`Object`](super::Object). It imports the other folders, and none of them imports it.

pub mod object;
pub mod reader;
pub mod size;
pub mod streamed;
