//! Plays objects through the model of scaling, for `simulate` and `test`.

mod chart;
mod glance;
mod history;
mod play;
mod scenario;
mod schema;
mod subject;
mod suite;
mod svg;
mod text;

pub use history::read as read_history;
pub use play::Simulation;
pub use scenario::{Scenario, parse_time};
pub use schema::schema;
pub use subject::{Subject, select};
pub use suite::{SUFFIXES, Suite};
pub use svg::write as write_svg;
pub use text::write as write_text;
