//! Datagrams over WebSockets, one to a message. No call blocks, so no page can hold the host up.
//!
//! A connection is only an address: the host tells from each datagram's seal whose it is.

use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use rollback::{Datagram, Host, MAX_DATAGRAM_BYTES, PeerId, Receipt, Simulation};
use tungstenite::handshake::server::NoCallback;
use tungstenite::handshake::{HandshakeError, MidHandshake};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message, ServerHandshake, WebSocket};

/// Of those that are no guest's. A newer one pushes out the oldest.
const MAX_STRANGERS: usize = 32;
/// A connection that is no guest's is closed after this long.
const STRANGERS_TIME: Duration = Duration::from_secs(10);
/// From one connection in one tick.
const MAX_READS: usize = 64;
/// A page that is this far behind loses datagrams, as it would over UDP.
const MAX_UNSENT_BYTES: usize = 64 << 10;

type Handshake = ServerHandshake<TcpStream, NoCallback>;

enum Socket {
    Opening(MidHandshake<Handshake>),
    Open(WebSocket<TcpStream>),
}

struct Connection {
    socket: Socket,
    opened_at: Duration,
    /// Whose newest datagram came through it.
    guest: Option<PeerId>,
}

pub(crate) struct WebSockets {
    listener: TcpListener,
    /// The oldest first.
    connections: Vec<Connection>,
}

impl WebSockets {
    pub(crate) fn bind(address: &str) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, connections: Vec::new() })
    }

    pub(crate) fn port(&self) -> io::Result<u16> {
        Ok(self.listener.local_addr()?.port())
    }

    /// Hands a host all that has arrived, and learns from it where its guests are.
    pub(crate) fn receive_for<S: Simulation>(&mut self, host: &mut Host<S>, now: Duration) {
        let arrivals = self.listener.incoming().take(MAX_STRANGERS).map_while(Result::ok);
        let arrivals = arrivals.filter_map(Socket::accept).map(|socket| Connection {
            socket,
            opened_at: now,
            guest: None,
        });
        let all = std::mem::take(&mut self.connections).into_iter().chain(arrivals);
        for (connection, has_spoken) in
            Vec::from_iter(all.filter_map(|connection| connection.read(host)))
        {
            if has_spoken {
                self.connections.retain(|earlier| earlier.guest != connection.guest);
            }
            self.connections.push(connection);
        }

        let mut strangers = self.connections.iter().filter(|own| own.guest.is_none()).count();
        self.connections.retain(|own| {
            let stays = own.guest.is_some()
                || (strangers <= MAX_STRANGERS && now - own.opened_at < STRANGERS_TIME);
            strangers -= usize::from(!stays);
            stays
        });
    }

    /// Returns the datagrams for guests who are not here.
    pub(crate) fn send(&mut self, mut datagrams: Vec<Datagram>) -> Vec<Datagram> {
        for Connection { socket, guest, .. } in &mut self.connections {
            if let Socket::Open(socket) = socket {
                // One that fails is lost. If the connection has too, the next read says so.
                for datagram in datagrams.extract_if(.., |datagram| Some(datagram.to) == *guest) {
                    socket.write(Message::binary(datagram.bytes)).ok();
                }
                socket.flush().ok();
            }
        }
        datagrams
    }
}

impl Connection {
    /// None once it has closed. Also returns whether its guest's newest datagram was among those read.
    fn read<S: Simulation>(mut self, host: &mut Host<S>) -> Option<(Self, bool)> {
        if let Socket::Opening(handshake) = self.socket {
            self.socket = Socket::after(handshake.handshake())?;
        }
        let Socket::Open(socket) = &mut self.socket else { return Some((self, false)) };
        let mut has_spoken = false;
        for _ in 0..MAX_READS {
            match socket.read().map(|message| host.receive(&message.into_data())) {
                Ok(Receipt::From(guest)) => (self.guest, has_spoken) = (Some(guest), true),
                Ok(Receipt::Answer(bytes)) => drop(socket.write(Message::binary(bytes))),
                Ok(Receipt::Nothing) => {}
                Err(Error::Io(cause)) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(_) => return None,
            }
        }
        Some((self, has_spoken))
    }
}

impl Socket {
    fn accept(stream: TcpStream) -> Option<Self> {
        // Otherwise TCP holds a small message back, to send it with the next.
        stream.set_nodelay(true).and(stream.set_nonblocking(true)).ok()?;
        let config = WebSocketConfig::default()
            .read_buffer_size(4 * MAX_DATAGRAM_BYTES)
            .write_buffer_size(0)
            .max_write_buffer_size(MAX_UNSENT_BYTES)
            .max_message_size(Some(MAX_DATAGRAM_BYTES))
            .max_frame_size(Some(MAX_DATAGRAM_BYTES));
        Self::after(tungstenite::accept_with_config(stream, Some(config)))
    }

    fn after(handshake: Result<WebSocket<TcpStream>, HandshakeError<Handshake>>) -> Option<Self> {
        match handshake {
            Ok(socket) => Some(Self::Open(socket)),
            Err(HandshakeError::Interrupted(rest)) => Some(Self::Opening(rest)),
            Err(HandshakeError::Failure(_)) => None,
        }
    }
}
