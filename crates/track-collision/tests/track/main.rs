//! Tracks, through the public interface.

mod centre_line;
mod ribbon;
