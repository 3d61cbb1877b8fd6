//! A Rapier world's state as named values, for [`diff`](crate::diff). The names are Rapier's.

use std::collections::BTreeMap;

use physics_core::StateHash;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::native::Native;
use crate::cbor::{Value, from_cbor, to_cbor};
use crate::diff::{Subjects, add_field};
use crate::native::{decode_parts, encode_parts};
use crate::{Error, Subject};

pub(crate) fn subjects(native: &[u8]) -> Result<Subjects, Error> {
    let (parts, mut subjects) = (decode_parts::<Native>(native)?, Subjects::new());
    for (handle, body) in parts.bodies.iter() {
        let mut body = body.clone();
        let user_data = std::mem::take(&mut body.user_data);
        subjects.insert(
            Subject::Body(handle.into_raw_parts().0),
            encoded(&with_user_data(&body, user_data)?)?,
        );
    }
    let taken = BTreeMap::from_iter(
        parts.taken.iter().map(|(handle, shape)| (handle.into_raw_parts().0, shape)),
    );
    for (handle, collider) in parts.colliders.iter() {
        let (mut collider, index) = (collider.clone(), handle.into_raw_parts().0);
        let user_data = std::mem::take(&mut collider.user_data);
        let mut fields = with_user_data(&collider, user_data)?;
        taken.get(&index).map_or(Ok(()), |shape| set(&mut fields, "shape", shape))?;
        subjects.insert(Subject::Collider(index), encoded(&fields)?);
    }
    for (handle, joint) in parts.impulse_joints.iter() {
        let mut joint = joint.clone();
        let user_data = std::mem::take(&mut joint.data.user_data);
        subjects.insert(
            Subject::Joint(handle.into_raw_parts().0),
            encoded(&with_user_data(&joint, user_data)?)?,
        );
    }
    for (_, _, multibody, link) in parts.multibody_joints.iter() {
        let mut joint = link.joint;
        let user_data = std::mem::take(&mut joint.data.user_data);
        let mut fields = with_user_data(&joint, user_data)?;
        set(&mut fields, "velocity", &multibody.joint_velocity(link).as_slice())?;
        subjects
            .insert(Subject::Link(link.rigid_body_handle().into_raw_parts().0), encoded(&fields)?);
    }
    let contacts = parts.narrow_phase.contact_pairs().map(|pair| {
        let [a, b] = [pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts().0);
        let points = pair.solver_manifolds().iter().flat_map(|manifold| &manifold.points);
        (format!("colliders {a} and {b}"), Vec::from_iter(points))
    });
    subjects.insert(Subject::Contacts, encoded(&BTreeMap::from_iter(contacts))?);
    add_field(&mut subjects, Subject::World, "frame", &parts.frame)?;
    add_field(&mut subjects, Subject::World, "settings", &parts.settings)?;
    add_field(&mut subjects, Subject::World, "islands", &digest(&parts.islands)?)?;
    Ok(subjects)
}

fn encoded(of: &impl Serialize) -> Result<Vec<u8>, Error> {
    to_cbor("world", of)
}

fn value(of: &impl Serialize) -> Result<Value, Error> {
    from_cbor("world", &encoded(of)?)
}

fn set(fields: &mut Value, name: &str, to: &impl Serialize) -> Result<(), Error> {
    if let Value::Map(fields) = fields {
        fields.insert(Value::Text(name.into()), value(to)?);
    }
    Ok(())
}

/// CBOR has no integers of 128 bits, so those go in as text.
fn with_user_data(of: &impl Serialize, user_data: u128) -> Result<Value, Error> {
    let mut fields = value(of)?;
    set(&mut fields, "user_data", &user_data.to_string()).map(|()| fields)
}

/// For a private structure whose fields would mean nothing to a reader.
fn digest(of: &impl Serialize) -> Result<String, Error> {
    Ok(format!("{:.16}", StateHash(Sha256::digest(encode_parts(of)?).into()).to_string()))
}
