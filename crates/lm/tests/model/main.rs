//! Language models through their public interface.

mod arpa;
mod classes;
mod compact;
mod estimation;
mod mixing;
mod oracle;
mod prediction;
mod queries;
mod stored;
mod support;
