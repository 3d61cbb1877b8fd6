use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Datagram, Host, MAX_DATAGRAM_BYTES, PeerId, Receipt, Simulation};

/// One call reads at most this often, so that no flood can keep its caller from ticking.
const MAX_READS: usize = 4096;
/// Errors about one datagram or one address that have no `ErrorKind`. Windows has no such numbers
/// as Unix's, nor Unix such as these: `WSAEMSGSIZE`, `WSAEAFNOSUPPORT`, `WSAENETRESET`, `WSAENOBUFS`.
const WINDOWS_LOSSES: [i32; 4] = [10040, 10047, 10052, 10055];
#[cfg(unix)]
const UNIX_LOSSES: &[i32] = &[libc::EMSGSIZE, libc::EAFNOSUPPORT, libc::ENETRESET, libc::ENOBUFS];
#[cfg(not(unix))]
const UNIX_LOSSES: &[i32] = &[];

/// Carries datagrams over one UDP socket, and never blocks.
///
/// Nothing is encrypted. Among peers, a sender is known by its address alone: where addresses can be
/// forged, use a [`Host`], or a transport that authenticates.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    is_ipv6: bool,
    peers: BTreeMap<PeerId, SocketAddr>,
    strangers: u64,
    unsent: AtomicU64,
}

impl Udp {
    /// Opens the socket. With port 0 the system picks one. On `[::]` it reaches IPv4 peers too, where
    /// the system allows that, as Linux and macOS do.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let is_ipv6 = socket.local_addr()?.is_ipv6();
        Ok(Self {
            socket,
            is_ipv6,
            peers: BTreeMap::new(),
            strangers: 0,
            unsent: AtomicU64::new(0),
        })
    }

    /// The socket's own address.
    pub fn local_address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Says where a peer is, or has moved to.
    pub fn set_peer(&mut self, id: PeerId, address: SocketAddr) {
        let address = self.as_the_socket_has_it(address);
        self.peers.retain(|_, other| *other != address);
        self.peers.insert(id, address);
    }

    /// An IPv6 socket knows an IPv4 address as `::ffff:a.b.c.d`.
    fn as_the_socket_has_it(&self, address: SocketAddr) -> SocketAddr {
        match address {
            SocketAddr::V4(v4) if self.is_ipv6 => (v4.ip().to_ipv6_mapped(), v4.port()).into(),
            SocketAddr::V6(v6) if !self.is_ipv6 => (address.ip().to_canonical(), v6.port()).into(),
            _ => address,
        }
    }

    /// Sends a tick's datagrams. One that cannot go now, or to its peer's address, is
    /// [lost](Self::unsent), and the rest still go. An error is of the socket itself.
    pub fn send(&self, datagrams: impl IntoIterator<Item = Datagram>) -> io::Result<()> {
        let results =
            datagrams.into_iter().map(|sent| self.send_to(&sent.bytes, self.peers.get(&sent.to)));
        results.fold(Ok(()), Result::and)
    }

    fn send_to(&self, bytes: &[u8], address: Option<&SocketAddr>) -> io::Result<()> {
        match address.map(|address| self.socket.send_to(bytes, address)) {
            Some(Ok(_)) => return Ok(()),
            Some(Err(error)) if !is_loss(&error) => return Err(error),
            lost => tracing::debug!(?address, ?lost, "a datagram was not sent"),
        }
        self.unsent.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    /// The next datagram that has arrived from a peer, and its sender.
    pub fn receive(&mut self) -> io::Result<Option<(PeerId, Vec<u8>)>> {
        for arrival in arrivals(|buffer| self.socket.recv_from(buffer)) {
            let (sender, bytes) = arrival?;
            match self.peers.iter().find(|(_, address)| **address == sender) {
                Some((&id, _)) => return Ok(Some((id, bytes))),
                None => self.strangers += 1,
            }
        }
        Ok(None)
    }

    /// Hands a host all that has arrived, from anyone, and learns from it where its guests are.
    pub fn receive_for<S: Simulation>(&mut self, host: &mut Host<S>) -> io::Result<()> {
        for arrival in arrivals(|buffer| self.socket.recv_from(buffer)) {
            let (sender, bytes) = arrival?;
            match host.receive(&bytes) {
                // Unlike `set_peer`, this lets no guest push out another by forging its address.
                Receipt::From(guest) => drop(self.peers.insert(guest, sender)),
                Receipt::Answer(bytes) => self.send_to(&bytes, Some(&sender))?,
                Receipt::Nothing => {}
            }
        }
        Ok(())
    }

    /// How many datagrams came from other addresses, and were dropped.
    pub fn strangers(&self) -> u64 {
        self.strangers
    }

    /// How many datagrams could not be sent. If it keeps rising, some peer has no address, or one that
    /// this socket cannot reach, such as an IPv6 address from an IPv4 socket.
    pub fn unsent(&self) -> u64 {
        self.unsent.load(Ordering::Relaxed)
    }
}

/// The datagrams that are queued, each with its sender. Reading goes on past an error that is a loss.
fn arrivals(
    mut read: impl FnMut(&mut [u8]) -> io::Result<(usize, SocketAddr)>,
) -> impl Iterator<Item = io::Result<(SocketAddr, Vec<u8>)>> {
    // One byte over, so that a datagram that is too long is not mistaken for one that fits.
    let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
    (0..MAX_READS)
        .map(move |_| read(&mut buffer).map(|(length, sender)| (sender, buffer[..length].to_vec())))
        .take_while(|read| !read.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock))
        .filter(|read| !read.as_ref().is_err_and(is_loss))
}

/// Whether an error only means that a datagram did not get through, which a session survives.
fn is_loss(error: &io::Error) -> bool {
    use ErrorKind::*;
    let is_of_a_path = matches!(
        error.kind(),
        ConnectionRefused | ConnectionReset | HostUnreachable | NetworkDown | NetworkUnreachable
    );
    let is_of_an_address =
        matches!(error.kind(), AddrNotAvailable | InvalidInput | PermissionDenied);
    let is_listed = |code| WINDOWS_LOSSES.contains(&code) || UNIX_LOSSES.contains(&code);
    matches!(error.kind(), WouldBlock | Interrupted)
        || is_of_a_path
        || is_of_an_address
        || error.raw_os_error().is_some_and(is_listed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is read from a socket that gives an error, a datagram, and then no more.
    fn read_after(error: io::Error) -> io::Result<Vec<Vec<u8>>> {
        let sender = SocketAddr::from(([127, 0, 0, 1], 7000));
        let mut script =
            [Err(error), Ok((3, sender)), Err(ErrorKind::WouldBlock.into())].into_iter();
        let read = arrivals(|_| script.next().expect("it reads no further than it must"));
        read.map(|arrival| Ok(arrival?.1)).collect()
    }

    #[test]
    fn reading_goes_on_after_a_loss() {
        let (wsa_emsgsize, wsa_enetreset, wsa_enobufs) = (10040, 10052, 10055);
        let codes = [
            wsa_emsgsize,
            wsa_enetreset,
            wsa_enobufs,
            #[cfg(unix)]
            libc::ENOBUFS,
        ];
        let kinds =
            [ErrorKind::ConnectionReset, ErrorKind::ConnectionRefused, ErrorKind::Interrupted];
        for error in
            codes.map(io::Error::from_raw_os_error).into_iter().chain(kinds.map(From::from))
        {
            assert_eq!(read_after(error).unwrap(), [[0; 3]]);
        }
        assert!(read_after(ErrorKind::NotConnected.into()).is_err());
    }

    #[test]
    fn an_error_that_never_clears_does_not_hang_it() {
        assert_eq!(arrivals(|_| Err(ErrorKind::NetworkDown.into())).count(), 0);
    }
}
