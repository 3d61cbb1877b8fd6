//! The simulated link, and the UDP adapter on loopback.

use std::time::Duration;

use rollback::*;

use crate::toy::*;

/// Sends 4,000 numbered datagrams, a millisecond apart. Returns each arrival's number and delay.
fn arrivals(link: &mut Link) -> Vec<(u64, u64)> {
    let mut arrived = Vec::new();
    for now in 0..4300_u64 {
        let datagram = Datagram { to: PeerId(1), bytes: now.to_le_bytes().into() };
        link.send(ms(now), PeerId(0), (now < 4000).then_some(datagram));
        while let Some((_, bytes)) = link.receive(ms(now), PeerId(1)) {
            let number = u64::from_le_bytes(bytes.try_into().unwrap());
            arrived.push((number, now - number));
        }
    }
    arrived
}

#[test]
fn a_link_is_as_bad_as_it_is_told_to_be_and_the_same_for_a_seed() {
    let mut conditions = Conditions::new(ms(60), ms(20), 0.25);
    let run = |conditions, seed| arrivals(&mut Link::new(conditions, seed));
    let arrived = run(conditions, 1);
    assert!((2900..3100).contains(&arrived.len()) && !arrived.is_sorted());
    assert!(arrived.iter().all(|(_, delay)| (40..=80).contains(delay)));
    assert!(arrived == run(conditions, 1) && arrived != run(conditions, 2));

    (conditions.loss, conditions.duplication, conditions.reordering) = (0.0, 0.5, 0.1);
    let arrived = run(conditions, 1);
    assert!((5900..6100).contains(&arrived.len()));
    assert!((400..600).contains(&arrived.iter().filter(|(_, delay)| *delay > 80).count()));
}

#[test]
fn a_cut_is_one_way_and_a_partition_both() {
    let delivered = |fault: fn(&mut Link)| {
        let mut link = Link::new(Conditions::default(), 1);
        fault(&mut link);
        arrivals(&mut link).len()
    };
    assert_eq!(delivered(|link| link.cut(PeerId(1), PeerId(0))), 4000);
    assert_eq!(delivered(|link| link.cut(PeerId(0), PeerId(1))), 0);
    assert_eq!(delivered(|link| link.partition([PeerId(1)])), 0);
    assert_eq!(delivered(|link| link.partition([PeerId(0), PeerId(1)])), 4000);
}

#[test]
fn udp_names_the_sender_and_drops_strangers() {
    let [mut ours, mut theirs, mut stranger] = [(); 3].map(|()| Udp::bind("127.0.0.1:0").unwrap());
    ours.set_peer(PeerId(1), theirs.local_address().unwrap());
    for (sender, byte) in [(&mut stranger, 6), (&mut theirs, 7)] {
        sender.set_peer(PeerId(0), ours.local_address().unwrap());
        sender.send([Datagram { to: PeerId(0), bytes: vec![byte] }]).unwrap();
    }
    assert_eq!((soon(|| ours.receive().unwrap()), ours.strangers()), ((PeerId(1), vec![7]), 1));
}

/// Polls for what loopback delivers in a moment.
fn soon<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let wait = |_| {
        std::thread::sleep(Duration::from_millis(1));
        poll()
    };
    (0..5000).find_map(wait).expect("it never came")
}

fn to(id: u8) -> Datagram {
    Datagram { to: PeerId(id), bytes: vec![id] }
}

#[test]
fn udp_on_all_ipv6_addresses_talks_with_an_ipv4_peer() {
    let (mut ours, mut theirs) = (Udp::bind("[::]:0").unwrap(), Udp::bind("127.0.0.1:0").unwrap());
    ours.set_peer(PeerId(1), theirs.local_address().unwrap());
    theirs.set_peer(PeerId(0), ([127, 0, 0, 1], ours.local_address().unwrap().port()).into());
    ours.send([to(1)]).unwrap();
    theirs.send([to(0)]).unwrap();
    assert_eq!(soon(|| ours.receive().unwrap()), (PeerId(1), vec![0]));
    assert_eq!(soon(|| theirs.receive().unwrap()), (PeerId(0), vec![1]));
}

#[test]
fn udp_sends_to_the_others_past_an_address_that_it_cannot_reach() {
    let [mut ours, mut theirs] = [(); 2].map(|()| Udp::bind("127.0.0.1:0").unwrap());
    let address = theirs.local_address().unwrap();
    ours.set_peer(PeerId(1), (std::net::Ipv6Addr::LOCALHOST, address.port()).into());
    ours.set_peer(PeerId(2), (address.ip(), 0).into());
    ours.set_peer(PeerId(3), address);
    theirs.set_peer(PeerId(0), ours.local_address().unwrap());
    ours.send([1, 2, 4, 3].map(to)).unwrap();
    assert_eq!((soon(|| theirs.receive().unwrap()), ours.unsent()), ((PeerId(0), vec![3]), 3));
}

#[test]
fn a_hosted_player_keeps_its_seat_when_its_address_changes() {
    let (mut settings, secret) = (Settings::new(2).with_frames(240), Secret::random().unwrap());
    settings.start_within = Duration::ZERO;
    let (mut host, mut server) =
        (Host::new(Toy::default(), settings).unwrap(), Udp::bind("127.0.0.1:0").unwrap());
    host.admit(PeerId(0), &secret).unwrap();
    let mut session = Session::hosted(Toy::default(), settings, PeerId(0), &secret).unwrap();
    let mut sockets = [(); 2].map(|()| Udp::bind("127.0.0.1:0").unwrap());
    sockets.iter_mut().for_each(|udp| udp.set_peer(PeerId::HOST, server.local_address().unwrap()));

    let mut ticks = 0;
    soon(|| {
        ticks += 1;
        let udp = &mut sockets[usize::from(session.current_frame() > Frame(100))];
        while let Some((from, bytes)) = udp.receive().unwrap() {
            session.receive(from, &bytes);
        }
        let tick = session.tick(at(ticks), |frame| script(PeerId(0), frame)).unwrap();
        udp.send(tick.datagrams).unwrap();
        server.receive_for(&mut host).unwrap();
        server.send(host.tick(at(ticks)).unwrap().datagrams).unwrap();
        matches!(tick.phase, Phase::Finished(_)).then_some(())
    });
    assert_eq!(session.simulation().save(), host.simulation().unwrap().save());
    assert_eq!(Vec::from_iter(session.players_present()), [PeerId(0)]);
}

#[test]
fn a_link_takes_any_conditions() {
    let never = Duration::MAX;
    for (latency, jitter) in [(never, ms(0)), (never, ms(5)), (ms(5), never)] {
        let mut link = Link::new(Conditions::new(latency, jitter, f64::NAN), 1);
        link.send(ms(1), PeerId(0), vec![Datagram { to: PeerId(1), bytes: vec![] }; 20]);
        assert!(latency != never || link.receive(ms(1_000_000), PeerId(1)).is_none());
    }
}
