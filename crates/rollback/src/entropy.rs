//! Random bytes from the system. They reach no frame.

use crate::Error;

#[cfg(any(feature = "js", not(all(target_family = "wasm", target_os = "unknown"))))]
pub(crate) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| Error::NoEntropy(cause.to_string()))?;
    Ok(bytes)
}

#[cfg(not(any(feature = "js", not(all(target_family = "wasm", target_os = "unknown")))))]
pub(crate) fn random<const N: usize>() -> Result<[u8; N], Error> {
    Err(Error::NoEntropy("turn on the feature `js`, or set `Settings::nonce`".into()))
}
