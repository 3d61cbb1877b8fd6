//! Orders functions for gzip, which can repeat only what lies in its last 32 kB. Each next function is the one
//! that shares most with those just before it. The numbers here are those that measured best.

use std::collections::VecDeque;

/// A *phrase* is this many bytes in a row: about three instructions.
const PHRASE_BYTES: usize = 6;
/// A phrase that more functions hold is near at hand in any order.
const MAX_HOLDERS: usize = 1_000;
/// Less than gzip's reach, to leave room for the next function itself.
const WINDOW_BYTES: usize = 24_000;

/// The places of all the bodies, in that order.
pub(crate) fn chain(bodies: &[&[u8]]) -> Vec<usize> {
    let mut window = Window::new(bodies);
    // By its share alone a tiny function would always win, and by its sum alone a huge one.
    let scales = Vec::from_iter(bodies.iter().map(|body| {
        let length = body.len() as f64;
        fourth_root(length) / length
    }));
    let (mut left, mut chain) = (Vec::from_iter(0..bodies.len()), Vec::new());
    loop {
        let merits = left.iter().map(|&place| window.shared[place] as f64 * scales[place]);
        let Some((best, _)) = merits.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else {
            return chain;
        };
        let place = left.swap_remove(best);
        window.push(place);
        chain.push(place);
    }
}

fn fourth_root(number: f64) -> f64 {
    number.sqrt().sqrt()
}

/// One that several functions hold.
struct Phrase {
    holders: Vec<usize>,
    /// A rare one is worth more, as it has fewer chances to be near. It is whole, so that sums are exact.
    worth: u64,
    /// How many of its holders are in the window.
    in_window: usize,
}

/// The last functions of the chain.
struct Window<'a> {
    bodies: &'a [&'a [u8]],
    places: VecDeque<usize>,
    bytes: usize,
    phrases: Vec<Phrase>,
    /// For each function, the indices of its phrases.
    held: Vec<Vec<usize>>,
    /// For each function, the worth of its phrases that are in the window.
    shared: Vec<u64>,
}

impl<'a> Window<'a> {
    fn new(bodies: &'a [&'a [u8]]) -> Self {
        let mut uses = Vec::new();
        for (place, body) in bodies.iter().enumerate() {
            uses.extend(body.windows(PHRASE_BYTES).map(|phrase| (phrase, place)));
        }
        uses.sort_unstable();
        uses.dedup();

        let (mut phrases, mut held) = (Vec::new(), vec![Vec::new(); bodies.len()]);
        let by_phrase = uses.chunk_by(|a, b| a.0 == b.0);
        for uses in by_phrase.filter(|uses| (2..=MAX_HOLDERS).contains(&uses.len())) {
            let holders = Vec::from_iter(uses.iter().map(|&(_, place)| place));
            holders.iter().for_each(|&place| held[place].push(phrases.len()));
            let worth = (1e4 / fourth_root(holders.len() as f64)) as u64;
            phrases.push(Phrase { holders, worth, in_window: 0 });
        }
        let shared = vec![0; bodies.len()];
        Self { bodies, places: VecDeque::new(), bytes: 0, phrases, held, shared }
    }

    /// Adds a function, and lets go of those that it puts out of reach.
    fn push(&mut self, place: usize) {
        self.bytes += self.bodies[place].len();
        for &index in &self.held[place] {
            let phrase = &mut self.phrases[index];
            if phrase.in_window == 0 {
                phrase.holders.iter().for_each(|&holder| self.shared[holder] += phrase.worth);
            }
            phrase.in_window += 1;
        }
        while self.bytes > WINDOW_BYTES
            && let Some(oldest) = self.places.pop_front()
        {
            self.forget(oldest);
        }
        self.places.push_back(place);
    }

    fn forget(&mut self, place: usize) {
        self.bytes -= self.bodies[place].len();
        for &index in &self.held[place] {
            let phrase = &mut self.phrases[index];
            phrase.in_window -= 1;
            if phrase.in_window == 0 {
                phrase.holders.iter().for_each(|&holder| self.shared[holder] -= phrase.worth);
            }
        }
    }
}
