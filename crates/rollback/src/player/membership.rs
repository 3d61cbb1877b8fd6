//! The members as one of them sees them, and which groups of them are a quorum.

use super::remote::Remote;
use crate::node::Node;
use crate::wire::Status;
use crate::{PeerId, Players, Simulation};

pub(super) struct Membership<'a> {
    pub(super) me: PeerId,
    pub(super) members: Players,
    /// The members who have neither timed out nor resigned, with this one.
    pub(super) live: Players,
    pub(super) remotes: &'a [Remote],
    /// Those whom a quorum can do without: they resigned, or were not needed to start.
    unneeded: Players,
    needs_majority: bool,
}

impl<'a> Membership<'a> {
    pub(super) fn new<S: Simulation>(node: &Node<S>, me: PeerId, remotes: &'a [Remote]) -> Self {
        let (members, settings) = (node.members(), node.settings());
        let remote = |peer: PeerId| &remotes[peer.index()];
        let missing = members.that(|peer| remote(peer).is_missing);
        // A match that starts with a majority has its quorum without excusing anyone.
        let are_excused = settings.may_start(members - missing, settings.patience, false);
        let is_live = |peer| remote(peer).is_live(node.clock.now, settings.timeout);
        Self {
            me,
            members,
            live: (members.that(is_live) - missing) | me,
            remotes,
            unneeded: members
                .that(|peer| remote(peer).has_resigned || (are_excused && missing.contains(peer))),
            needs_majority: settings.needs_majority,
        }
    }

    /// The last status of each of these players who has sent one. This peer has not.
    pub(super) fn statuses(&self, of: Players) -> impl Iterator<Item = (PeerId, &'a Status)> {
        let remotes = self.remotes;
        of.iter().filter_map(move |peer| Some((peer, remotes[peer.index()].status.as_ref()?)))
    }

    /// The members whose last status passes a test.
    pub(super) fn that(&self, test: impl Fn(&Status) -> bool) -> Players {
        self.statuses(self.members)
            .filter(|(_, status)| test(status))
            .map(|(peer, _)| peer)
            .collect()
    }

    /// Any two quorums share a member who remembers, so what one has agreed, the next will learn.
    pub(super) fn is_quorum(&self, group: Players) -> bool {
        !self.needs_majority || is_quorum(group & self.members, self.members, self.unneeded)
    }

    /// Whether what a group holds is safe. The lower of two members is a quorum by itself, but if
    /// it leaves or restarts, the other plays on without what only it held.
    pub(super) fn is_safe_with(&self, group: Players) -> bool {
        let is_shared = group.len() > 1 || group.includes(self.members - self.unneeded);
        self.is_quorum(group) && (is_shared || !self.needs_majority)
    }
}

fn is_quorum(group: Players, members: Players, unneeded: Players) -> bool {
    let breaks_tie = members.lowest().is_some_and(|lowest| group.contains(lowest));
    2 * group.len() + usize::from(breaks_tie) > members.len() || group.includes(members - unneeded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_one_side_of_any_split_is_a_quorum() {
        for count in 1..=8 {
            let members = Players::all(count);
            for split in 0..1_u32 << count {
                let side = members.that(|peer| split >> peer.0 & 1 == 1);
                let sides = [side, members - side];
                let [a, b] = sides.map(|side| is_quorum(side, members, Players::default()));
                assert_ne!(a, b, "{side:?} of {count}");
            }
        }
    }
}
