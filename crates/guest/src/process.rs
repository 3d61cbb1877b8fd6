//! The guest as a process: it answers the request on its standard input.

use std::io::{Read, Write};

fn main() -> std::io::Result<()> {
    let mut request = Vec::new();
    std::io::stdin().read_to_end(&mut request)?;
    std::io::stdout().write_all(&conformance::portable::answer(&request))
}
