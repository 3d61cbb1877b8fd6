//! A game comes back whole, or its save says why not.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::*;
use crate::diff;

/// Saves a game. If that succeeds, it must come back whole, and `diff` must read it.
#[track_caller]
fn save<G>(game: G) -> Result<(), String>
where
    G: Serialize + DeserializeOwned + Clone + PartialEq + Debug,
{
    let world = World::new(Settings::default()).unwrap();
    let other = Engine::new(world.clone(), "other", Policy::Sealed, None).unwrap().to_bytes();
    let mut engine = Engine::new(world, game.clone(), Policy::Sealed, None).unwrap();
    let bytes = engine.to_bytes().map_err(|error| error.to_string())?;
    engine.load_state(&bytes).unwrap();
    assert_eq!(engine.game, game);
    assert_eq!(diff(&bytes, &other.unwrap()).unwrap().len(), 1);
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Wrapped<T>(T);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Tree {
    Leaf,
    Maybe(Option<()>),
    Newtype(Box<Self>),
    Tuple(u8, Box<Self>),
    Struct { inner: Box<Self> },
    List(Vec<Self>),
}

#[test]
fn a_some_that_would_come_back_as_none_is_refused_wherever_it_is() {
    let refusals = [
        save(Some(())),
        save(Some(None::<u8>)),
        save(Some(Some(None::<u8>))),
        save(Some(PhantomData::<u8>)),
        save(Some(Wrapped(Box::new(())))),
        save((1, vec![None, Some(())])),
        save(BTreeMap::from([(Some(()), 1)])),
        save(Tree::Struct { inner: Tree::Maybe(Some(())).into() }),
    ];
    for refusal in refusals {
        assert!(refusal.unwrap_err().contains("would come back as `None`"));
    }
    let sound = (Some(Some(1)), None::<()>, Some([()]), Some(Tree::Leaf), Some(Tree::Maybe(None)));
    assert_eq!(save(sound), Ok(()));
}

#[test]
fn an_integer_beyond_64_bits_is_refused() {
    let most = i128::from(u64::MAX);
    assert_eq!(save((most as u128, most, -most - 1)), Ok(()));
    for refusal in [save(most as u128 + 1), save(most + 1), save(-most - 2), save(u128::MAX)] {
        assert!(refusal.unwrap_err().starts_with("the game cannot be converted"));
    }
}

#[test]
fn nesting_is_refused_from_the_first_depth_that_would_not_load() {
    let wrappers: [fn(Tree) -> Tree; 4] = [
        |inner| Tree::Newtype(inner.into()),
        |inner| Tree::Tuple(0, inner.into()),
        |inner| Tree::Struct { inner: inner.into() },
        |inner| Tree::List(vec![inner]),
    ];
    for (wrap, deepest) in wrappers.into_iter().zip([127, 63, 63, 63]) {
        let nested = |depth| (0..depth).fold(Tree::Leaf, |inner, _| wrap(inner));
        assert_eq!(save(nested(deepest)), Ok(()));
        for depth in [deepest + 1, 130, 1000] {
            assert!(save(nested(depth)).unwrap_err().contains("nested more than 127 deep"));
        }
    }
}

#[test]
fn a_struct_that_is_written_as_a_list_comes_back() {
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    #[serde(into = "(u8, u8)")]
    struct Score {
        home: u8,
        away: u8,
    }
    impl From<Score> for (u8, u8) {
        fn from(Score { home, away }: Score) -> Self {
            (home, away)
        }
    }
    assert_eq!(save(Score { home: 2, away: 1 }), Ok(()));
}
