use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::similarity::{COPY_SCORE, score};
use super::{Features, Fingerprint, MeshDigest, Similarity, Verdict};

/// Known fingerprints, each under a key of the caller's, in which to look for copies.
#[derive(Debug, Clone)]
pub struct FingerprintIndex<K> {
    entries: Vec<(K, Fingerprint)>,
    /// Both maps give places in `entries`.
    by_primary: BTreeMap<MeshDigest, Vec<usize>>,
    by_vertex_count: BTreeMap<u64, Vec<usize>>,
}

impl<K> Default for FingerprintIndex<K> {
    fn default() -> Self {
        Self { entries: Vec::new(), by_primary: BTreeMap::new(), by_vertex_count: BTreeMap::new() }
    }
}

impl<K> FingerprintIndex<K> {
    /// Adds a fingerprint. Keys and fingerprints may repeat.
    pub fn insert(&mut self, key: K, fingerprint: Fingerprint) {
        let at = self.entries.len();
        self.by_primary.entry(fingerprint.primary).or_default().push(at);
        self.by_vertex_count.entry(fingerprint.features.vertex_count.into()).or_default().push(at);
        self.entries.push((key, fingerprint));
    }

    /// The entries that do not [pass](Verdict::Pass), the most alike first, and then the oldest.
    ///
    /// It finds every `Exact` and every `Copy`. It finds a `Review` only if the vertex counts and
    /// the volumes are each within 10%, as the score measures it.
    pub fn search(&self, query: &Fingerprint) -> Vec<(&K, Similarity)> {
        let exact = self.by_primary.get(&query.primary).into_iter().flatten().copied();
        let candidates: BTreeSet<usize> = exact.chain(self.near(&query.features)).collect();
        let mut found: Vec<_> = candidates
            .into_iter()
            .map(|at| (&self.entries[at].0, query.compare(&self.entries[at].1)))
            .filter(|(_, similarity)| similarity.verdict != Verdict::Pass)
            .collect();
        found.sort_by_key(|(_, similarity)| (similarity.verdict, Reverse(similarity.score)));
        found
    }

    /// The entries whose vertex count and volume would both allow a `Copy`.
    fn near(&self, query: &Features) -> impl Iterator<Item = usize> {
        let is_near = |a, b| score(a, b) >= COPY_SCORE;
        let count = u64::from(query.vertex_count);
        let is_near_count = move |&(&other, _): &(&u64, _)| is_near(count, other);
        let fewer = self.by_vertex_count.range(..count).rev().take_while(is_near_count);
        let more = self.by_vertex_count.range(count..).take_while(is_near_count);
        let places = fewer.chain(more).flat_map(|(_, places)| places).copied();
        places.filter(move |&at| is_near(query.volume, self.entries[at].1.features.volume))
    }
}
