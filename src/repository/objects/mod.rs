//! From text to objects, each with the place where it is written.

mod applying;
mod conform;
mod identify;
mod origin;
mod read;
mod repeats;
mod unread;

pub use self::{
    applying::{Applying, Deployer, ORIGIN},
    conform::SchemaFindings,
    identify::{Identity, has_keda_kind, identify, objects},
    origin::{At, Excerptable, Origin, Place},
    read::{Contents, Fault, Located, Manifest, ReadMode},
    unread::Unread,
};
