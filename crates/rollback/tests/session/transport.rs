//! The simulated link, and the UDP adapter on loopback.

use std::time::Duration;

use rollback::*;

use crate::toy::ms;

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
    let received = (0..2000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(1));
        ours.receive().unwrap()
    });
    assert_eq!((received, ours.strangers()), (Some((PeerId(1), vec![7])), 1));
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
