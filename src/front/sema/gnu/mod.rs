//! GNU extensions and attributes that need more than a rule of the grammar, one in each file.

pub mod always_inline;
pub mod asm;
pub mod boundary;
pub mod exceptions;
pub mod features;
pub mod label_values;
pub mod late;

pub mod clones;
pub mod nested;
pub mod optimize;
pub mod pinned;
pub mod preset;
pub mod protection;
pub mod register;
pub mod unavailable;
pub mod variable_record;
pub mod versions;
