//! The guest as a WebAssembly module. It imports nothing, and `host.js` calls it. Bytes pass one at
//! a time, so that no pointer does.

#![allow(unsafe_code, reason = "only to export functions by name")]

use std::cell::RefCell;

thread_local! {
    /// The request, and then the answer.
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Adds a byte to the request.
#[unsafe(no_mangle)]
pub extern "C" fn guest_push(byte: u8) {
    BYTES.with_borrow_mut(|bytes| bytes.push(byte));
}

/// Answers the request, and returns the answer's length.
#[unsafe(no_mangle)]
pub extern "C" fn guest_answer() -> usize {
    BYTES.with_borrow_mut(|bytes| {
        *bytes = conformance::portable::answer(bytes);
        bytes.len()
    })
}

/// A byte of the answer.
#[unsafe(no_mangle)]
pub extern "C" fn guest_byte(at: usize) -> u8 {
    BYTES.with_borrow(|bytes| bytes[at])
}
