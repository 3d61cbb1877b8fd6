use serde::{Deserialize, Serialize};

use super::{Features, Fingerprint};

/// The lowest score of a [`Verdict::Copy`].
pub(super) const COPY_SCORE: u8 = 90;
/// The lowest score of a [`Verdict::Review`].
const REVIEW_SCORE: u8 = 70;

/// How alike two meshes are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Similarity {
    /// 100, less the whole percent by which the least alike feature differs. It is 100 for the
    /// same hash, and 0 across versions.
    pub score: u8,
    /// What the score and the hashes mean.
    pub verdict: Verdict,
}

/// What to make of two meshes. Verdicts sort from the most alike to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verdict {
    /// The hashes are the same.
    Exact,
    /// The score is 90 or more.
    Copy,
    /// The score is 70 to 89, so a person should look.
    Review,
    /// The score is below 70, or the versions differ.
    Pass,
}

impl Fingerprint {
    /// Scores two fingerprints. The order does not matter.
    pub fn compare(&self, other: &Self) -> Similarity {
        if self.version != other.version {
            return Similarity { score: 0, verdict: Verdict::Pass };
        }
        if self.primary == other.primary {
            return Similarity { score: 100, verdict: Verdict::Exact };
        }
        let pairs = scored(&self.features).zip(scored(&other.features));
        let score = pairs.map(|(a, b)| score(a, b)).fold(100, u8::min);
        let verdict = match score {
            COPY_SCORE.. => Verdict::Copy,
            REVIEW_SCORE.. => Verdict::Review,
            _ => Verdict::Pass,
        };
        Similarity { score, verdict }
    }
}

fn scored(features: &Features) -> impl Iterator<Item = u64> {
    let Features { vertex_count, volume, surface_area, aabb_dims, barycenter } = *features;
    let lengths = aabb_dims.into_iter().chain(barycenter).map(u64::from);
    [vertex_count.into(), volume, surface_area].into_iter().chain(lengths)
}

/// 100, less the difference in whole percent of the larger.
pub(super) fn score(a: u64, b: u64) -> u8 {
    let percent = (u128::from(a.abs_diff(b)) * 100).checked_div(a.max(b).into()).unwrap_or(0);
    100 - percent as u8
}
