use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use crate::{Datagram, MAX_DATAGRAM_BYTES, PeerId};

/// Carries datagrams over one UDP socket, and never blocks.
///
/// A peer is known by its address alone, and nothing is encrypted. Where addresses can be forged,
/// use a transport that authenticates.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    peers: BTreeMap<PeerId, SocketAddr>,
    strangers: u64,
}

impl Udp {
    /// Opens the socket. With port 0 the system picks one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, peers: BTreeMap::new(), strangers: 0 })
    }

    /// The socket's own address.
    pub fn local_address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Says where a peer is, or has moved to.
    pub fn set_peer(&mut self, id: PeerId, address: SocketAddr) {
        self.peers.retain(|_, other| *other != address);
        self.peers.insert(id, address);
    }

    /// Sends a tick's datagrams. One that cannot go now, or is for a peer with no address, is lost.
    pub fn send(&self, datagrams: impl IntoIterator<Item = Datagram>) -> io::Result<()> {
        for Datagram { to, bytes } in datagrams {
            match self.peers.get(&to).map(|address| self.socket.send_to(&bytes, address)) {
                Some(Err(error)) if !is_loss(&error) => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// The next datagram that has arrived from a peer, and its sender.
    pub fn receive(&mut self) -> io::Result<Option<(PeerId, Vec<u8>)>> {
        // One byte over, so that a datagram that is too long is not mistaken for one that fits.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        loop {
            let (length, sender) = match self.socket.recv_from(&mut buffer) {
                Err(error) if is_loss(&error) => return Ok(None),
                received => received?,
            };
            match self.peers.iter().find(|(_, address)| **address == sender) {
                Some((&id, _)) => return Ok(Some((id, buffer[..length].to_vec()))),
                None => self.strangers += 1,
            }
        }
    }

    /// How many datagrams came from other addresses, and were dropped.
    pub fn strangers(&self) -> u64 {
        self.strangers
    }
}

/// Whether an error only means that a datagram did not get through, which a session survives.
fn is_loss(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(
        error.kind(),
        WouldBlock
            | Interrupted
            | ConnectionRefused
            | ConnectionReset
            | HostUnreachable
            | NetworkDown
            | NetworkUnreachable
    )
}
