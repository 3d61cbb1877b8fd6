//! One thread reads the socket, and sorts datagrams by match. Each of the others ticks its share of
//! the matches, and sends on the same socket.

#![allow(clippy::disallowed_types, reason = "the clock paces the hosts, and reaches no frame")]

use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rollback::*;

/// For one worker. Past this, datagrams are lost, as they would be in a socket's buffer.
const MAX_QUEUED: usize = 8192;
/// How often the reader looks up from an idle socket, to see if it should stop.
const READ_TIMEOUT: Duration = Duration::from_millis(50);

pub(crate) enum Outcome {
    Finished(Anchor),
    Failed(Error),
    /// The server shut down first.
    Stopped(Frame),
}

enum Job<S: Simulation> {
    Open(u32, Box<Host<S>>),
    Receive(u32, SocketAddr, Vec<u8>),
}

pub(crate) struct Server<S: Simulation> {
    address: SocketAddr,
    queues: Vec<SyncSender<Job<S>>>,
    outcomes: Receiver<(u32, Outcome)>,
    must_stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

impl<S: Simulation + 'static> Server<S>
where
    Host<S>: Send,
{
    pub(crate) fn start(
        address: impl ToSocketAddrs,
        workers: usize,
        frame_time: Duration,
    ) -> io::Result<Self> {
        let socket = Arc::new(UdpSocket::bind(address)?);
        socket.set_read_timeout(Some(READ_TIMEOUT))?;
        let (address, must_stop) = (socket.local_addr()?, Arc::new(AtomicBool::new(false)));
        let (report, outcomes) = mpsc::channel();
        let (mut queues, mut threads) = (Vec::new(), Vec::new());
        for _ in 0..workers {
            let (queue, jobs) = mpsc::sync_channel(MAX_QUEUED);
            let worker =
                Worker { socket: socket.clone(), matches: BTreeMap::new(), report: report.clone() };
            queues.push(queue);
            threads.push(thread::spawn(move || worker.run(&jobs, frame_time)));
        }
        let (routes, stop) = (queues.clone(), must_stop.clone());
        threads.push(thread::spawn(move || read(&socket, &routes, &stop)));
        Ok(Self { address, queues, outcomes, must_stop, threads })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn open(&self, match_id: u32, host: Host<S>) {
        let queue = &self.queues[match_id as usize % self.queues.len()];
        queue.send(Job::Open(match_id, Box::new(host))).expect("workers run until the shutdown");
    }

    /// Those of the matches that have ended since the last call.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (u32, Outcome)> {
        self.outcomes.try_iter()
    }

    /// Stops reading, lets each worker empty its queue, and returns the outcomes that are left.
    pub(crate) fn shut_down(self) -> Result<Vec<(u32, Outcome)>, SimulationError> {
        self.must_stop.store(true, Ordering::Relaxed);
        drop(self.queues);
        self.threads.into_iter().try_for_each(JoinHandle::join).map_err(|_| "a thread panicked")?;
        Ok(self.outcomes.iter().collect())
    }
}

fn read<S: Simulation>(socket: &UdpSocket, queues: &[SyncSender<Job<S>>], must_stop: &AtomicBool) {
    let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
    while !must_stop.load(Ordering::Relaxed) {
        // An error is a time-out, or is about one datagram. Neither may stop the other matches.
        if let Ok((length, sender)) = socket.recv_from(&mut buffer)
            && let Some(match_id) = match_id_of(&buffer[..length])
        {
            let job = Job::Receive(match_id, sender, buffer[..length].to_vec());
            queues[match_id as usize % queues.len()].try_send(job).ok();
        }
    }
}

struct Match<S: Simulation> {
    host: Box<Host<S>>,
    addresses: BTreeMap<PeerId, SocketAddr>,
}

struct Worker<S: Simulation> {
    socket: Arc<UdpSocket>,
    matches: BTreeMap<u32, Match<S>>,
    report: Sender<(u32, Outcome)>,
}

impl<S: Simulation> Worker<S> {
    /// Runs until nobody can send it another job.
    fn run(mut self, jobs: &Receiver<Job<S>>, frame_time: Duration) {
        let (clock, mut due) = (Instant::now(), Duration::ZERO);
        'serving: loop {
            for _ in 0..MAX_QUEUED {
                match jobs.try_recv() {
                    Ok(job) => self.take(job),
                    Err(mpsc::TryRecvError::Empty) => break,
                    Err(mpsc::TryRecvError::Disconnected) => break 'serving,
                }
            }
            self.tick(clock.elapsed());
            due = clock.elapsed().max(due + frame_time);
            thread::sleep(due.saturating_sub(clock.elapsed()));
        }
        for (match_id, Match { host, .. }) in self.matches {
            self.report.send((match_id, Outcome::Stopped(host.settled_frame()))).ok();
        }
    }

    fn take(&mut self, job: Job<S>) {
        match job {
            Job::Open(match_id, host) => {
                self.matches.insert(match_id, Match { host, addresses: BTreeMap::new() });
            }
            Job::Receive(match_id, sender, bytes) => {
                let Some(Match { host, addresses }) = self.matches.get_mut(&match_id) else {
                    return;
                };
                match host.receive(&bytes) {
                    Receipt::From(guest) => drop(addresses.insert(guest, sender)),
                    Receipt::Answer(bytes) => drop(self.socket.send_to(&bytes, sender)),
                    Receipt::Nothing => {}
                }
            }
        }
    }

    /// Ticks each match, and lets go of those that have ended.
    fn tick(&mut self, now: Duration) {
        self.matches.retain(|&match_id, Match { host, addresses }| {
            let outcome = match host.tick(now) {
                Ok(tick) => {
                    for Datagram { to, bytes } in &tick.datagrams {
                        // One that cannot be sent is lost, which the protocol survives.
                        addresses
                            .get(to)
                            .and_then(|address| self.socket.send_to(bytes, address).ok());
                    }
                    let Phase::Finished(anchor) = tick.phase else { return true };
                    Outcome::Finished(anchor)
                }
                Err(error) => Outcome::Failed(error),
            };
            self.report.send((match_id, outcome)).ok();
            false
        });
    }
}
