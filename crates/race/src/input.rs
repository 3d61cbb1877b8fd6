use physics_core::Frame;
use serde::{Deserialize, Serialize};

/// Something that a player can make a car do. Cars drive themselves, and have no steering.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skill {
    /// A kick forwards.
    Boost,
    /// A kick backwards.
    Brake,
    /// A kick upwards.
    Jump,
    /// A kick downwards.
    Slam,
    /// A push to the left, while held.
    SwerveLeft,
    /// A push to the right, while held.
    SwerveRight,
    /// Damps the car's turning, while held.
    Stabilize,
    /// Works the car's weapon, while held.
    Weapon,
}

impl Skill {
    /// Every skill.
    pub const ALL: &[Self] = &[
        Self::Boost,
        Self::Brake,
        Self::Jump,
        Self::Slam,
        Self::SwerveLeft,
        Self::SwerveRight,
        Self::Stabilize,
        Self::Weapon,
    ];

    /// A held skill is sent on every frame that it lasts. Any other is sent once for each press.
    pub fn is_held(self) -> bool {
        matches!(self, Self::SwerveLeft | Self::SwerveRight | Self::Stabilize | Self::Weapon)
    }
}

/// One thing that a player does in a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum InputEvent {
    /// Uses a skill. It does nothing if the car's chip lacks it, if it was used in this frame, if
    /// the chip, motor, battery or chassis is broken, or during a [`Penalty`](crate::Penalty).
    Skill(Skill),
    /// The player quits. The car stays in the way of the others, but uses no skill and scores nothing.
    Leave,
}

/// All that one player does in one frame. By default, nothing.
#[derive(Debug, Clone, Default, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// They take effect in this order.
    pub events: Vec<InputEvent>,
    /// The frame that it stepped the race from, if a session has settled it.
    #[serde(skip)]
    pub(crate) settled_in: Option<Frame>,
}

/// Two inputs are equal if they do the same.
impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        self.events == other.events
    }
}

impl Input {
    /// Uses these skills, in order.
    pub fn skills(skills: impl IntoIterator<Item = Skill>) -> Self {
        Self { events: skills.into_iter().map(InputEvent::Skill).collect(), settled_in: None }
    }
}
