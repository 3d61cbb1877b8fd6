//! A world of rigid bodies.

mod defs;
mod view;

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Float32Array;
use physics_core::{BodyId, Collider, ColliderId, Velocity};
use snapshot::{Engine, OpenLimits, Policy};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::Track;
use crate::boundary::{
    self, JsBytes, JsNumber, JsVec3, Result, fields, options, read, typed, unconverted, write,
};
use crate::mesh::floats;
use defs::{
    BodyDef, Character, ColliderDef, JointDef, Motor, PoseDef, Spring, WheelDef, WorldSettings,
};
pub(crate) use view::WorldFrame;
use view::{Body, CharacterMove, Event, Hit, Wheel};

unconverted!(
    JsBodyId: "BodyId",
    JsColliderId: "ColliderId",
    JsJointId: "JointId",
    JsPose: "Pose",
    JsEvents: "WorldEvent[]",
);

/// Bodies, colliders and joints, advanced one frame at a time. Fast bodies do not tunnel.
#[wasm_bindgen]
pub struct World(
    /// A session shares it, to roll it back. No borrow lasts across a call into JavaScript, so each method
    /// reads its arguments first.
    pub(crate) Rc<RefCell<physics_core::World>>,
);

/// A copy of a world, for rolling back.
#[wasm_bindgen]
pub struct SavedWorld(physics_core::World);

#[wasm_bindgen]
impl World {
    /// An empty one.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: Option<Ts<WorldSettings>>) -> Result<Self> {
        let world = physics_core::World::new(options("settings", settings)?.build())?;
        Ok(Self(Rc::new(world.into())))
    }

    /// Advances one frame. If it throws, nothing has changed.
    pub fn step(&self) -> Result<JsEvents> {
        let mut world = self.0.borrow_mut();
        world.step()?;
        write(&Vec::from_iter(world.events().iter().filter_map(Event::of)))
    }

    /// How many steps it has taken.
    #[wasm_bindgen(getter)]
    pub fn frame(&self) -> u32 {
        self.0.borrow().frame().0
    }
}

/// Building.
#[wasm_bindgen]
impl World {
    /// A dynamic one needs a collider before the next step.
    #[wasm_bindgen(js_name = addBody)]
    pub fn add_body(&self, body: Ts<BodyDef>) -> Result<JsBodyId> {
        let def = fields("body", body)?.build();
        write(&self.0.borrow_mut().add_body(def)?)
    }

    /// Gives a body a shape.
    #[wasm_bindgen(js_name = addCollider)]
    pub fn add_collider(&self, body: JsBodyId, collider: Ts<ColliderDef>) -> Result<JsColliderId> {
        let (body, def) = (read("body", body)?, fields("collider", collider)?.build()?);
        write(&self.0.borrow_mut().add_collider(body, def)?)
    }

    /// Joins two bodies.
    #[wasm_bindgen(js_name = addJoint)]
    pub fn add_joint(&self, joint: Ts<JointDef>) -> Result<JsJointId> {
        let def = fields("joint", joint)?.build();
        write(&self.0.borrow_mut().add_joint(def)?)
    }

    /// Mounts a wheel, which may turn a full circle in a frame.
    #[wasm_bindgen(js_name = addWheel)]
    pub fn add_wheel(&self, carrier: JsBodyId, wheel: Ts<WheelDef>) -> Result<Ts<Wheel>> {
        let (carrier, def) = (read("carrier", carrier)?, fields("wheel", wheel)?.build()?);
        let physics_core::Wheel { body, collider, axle, .. } =
            self.0.borrow_mut().add_wheel(carrier, def)?;
        typed(Wheel { body, collider, axle })
    }

    /// Adds a track's ground and walls, on one fixed body.
    #[wasm_bindgen(js_name = addTrack)]
    pub fn add_track(&self, track: &Track) -> Result<JsBodyId> {
        write(&track.track.add_to(&mut self.0.borrow_mut())?.body)
    }

    /// With its colliders and joints.
    #[wasm_bindgen(js_name = removeBody)]
    pub fn remove_body(&self, body: JsBodyId) -> Result<()> {
        let body = read("body", body)?;
        Ok(self.0.borrow_mut().remove_body(body)?)
    }

    /// Its body keeps the others.
    #[wasm_bindgen(js_name = removeCollider)]
    pub fn remove_collider(&self, collider: JsColliderId) -> Result<()> {
        let collider = read("collider", collider)?;
        Ok(self.0.borrow_mut().remove_collider(collider)?)
    }

    /// Frees its bodies.
    #[wasm_bindgen(js_name = removeJoint)]
    pub fn remove_joint(&self, joint: JsJointId) -> Result<()> {
        let joint = read("joint", joint)?;
        Ok(self.0.borrow_mut().remove_joint(joint)?)
    }
}

/// Moving things.
#[wasm_bindgen]
impl World {
    /// Teleports a body.
    #[wasm_bindgen(js_name = setPose)]
    pub fn set_pose(&self, body: JsBodyId, pose: JsPose) -> Result<()> {
        let (body, pose) = (read("body", body)?, read::<PoseDef>("pose", pose)?);
        Ok(self.0.borrow_mut().set_pose(body, pose.build())?)
    }

    /// Has a kinematic body move there in the next step, and push what is in its way.
    #[wasm_bindgen(js_name = setTarget)]
    pub fn set_target(&self, body: JsBodyId, pose: JsPose) -> Result<()> {
        let (body, pose) = (read("body", body)?, read::<PoseDef>("pose", pose)?);
        Ok(self.0.borrow_mut().set_target(body, pose.build())?)
    }

    /// Of its centre of mass, and about it.
    #[wasm_bindgen(js_name = setVelocity)]
    pub fn set_velocity(
        &self,
        body: JsBodyId,
        #[wasm_bindgen(js_name = linearMps)] linear_mps: JsVec3,
        #[wasm_bindgen(js_name = angularRadS)] angular_rad_s: JsVec3,
    ) -> Result<()> {
        let velocity = Velocity {
            linear_mps: read("linearMps", linear_mps)?,
            angular_rad_s: read("angularRadS", angular_rad_s)?,
        };
        let body = read("body", body)?;
        Ok(self.0.borrow_mut().set_velocity(body, velocity)?)
    }

    /// In newton seconds, at a point in the world or else at its centre of mass.
    #[wasm_bindgen(js_name = applyImpulse)]
    pub fn apply_impulse(
        &self,
        body: JsBodyId,
        impulse: JsVec3,
        point: Option<JsVec3>,
    ) -> Result<()> {
        let (body, impulse_ns) = (read("body", body)?, read("impulse", impulse)?);
        Ok(match read("point", point)? {
            Some(point) => self.0.borrow_mut().apply_impulse_at(body, impulse_ns, point),
            None => self.0.borrow_mut().apply_impulse(body, impulse_ns),
        }?)
    }

    /// In newtons, through the next step.
    #[wasm_bindgen(js_name = addForce)]
    pub fn add_force(&self, body: JsBodyId, force: JsVec3) -> Result<()> {
        let (body, force_n) = (read("body", body)?, read("force", force)?);
        Ok(self.0.borrow_mut().add_force(body, force_n)?)
    }

    /// In newton metres, through the next step.
    #[wasm_bindgen(js_name = addTorque)]
    pub fn add_torque(&self, body: JsBodyId, torque: JsVec3) -> Result<()> {
        let (body, torque_nm) = (read("body", body)?, read("torque", torque)?);
        Ok(self.0.borrow_mut().add_torque(body, torque_nm)?)
    }

    /// Drives a joint or an axle, or with no motor lets it go.
    #[wasm_bindgen(js_name = setMotor)]
    pub fn set_motor(&self, joint: JsJointId, motor: Option<Ts<Motor>>) -> Result<()> {
        let (joint, motor) =
            (read("joint", joint)?, motor.map(|motor| fields("motor", motor)).transpose()?);
        Ok(self.0.borrow_mut().set_motor(joint, motor.map(Motor::build))?)
    }

    /// Likewise with a spring.
    #[wasm_bindgen(js_name = setSpring)]
    pub fn set_spring(&self, joint: JsJointId, spring: Option<Ts<Spring>>) -> Result<()> {
        let (joint, spring) =
            (read("joint", joint)?, spring.map(|spring| fields("spring", spring)).transpose()?);
        Ok(self.0.borrow_mut().set_spring(joint, spring.map(Spring::build))?)
    }

    /// Turns a wheel, in radians, up to its `maxSteerRad`.
    #[wasm_bindgen(js_name = setSteering)]
    pub fn set_steering(&self, axle: JsJointId, angle: JsNumber) -> Result<()> {
        let (axle, angle_rad) = (read("axle", axle)?, read("angle", angle)?);
        Ok(self.0.borrow_mut().set_steering(axle, angle_rad)?)
    }

    /// Has a kinematic body walk through the next step, at a velocity in metres a second.
    #[wasm_bindgen(js_name = moveCharacter)]
    pub fn move_character(
        &self,
        body: JsBodyId,
        velocity: JsVec3,
        character: Option<Ts<Character>>,
    ) -> Result<Ts<CharacterMove>> {
        let (body, velocity_mps) = (read("body", body)?, read("velocity", velocity)?);
        let character = options("character", character)?.build();
        typed(CharacterMove::of(self.0.borrow_mut().move_character(
            body,
            &character,
            velocity_mps,
        )?))
    }
}

/// Looking.
#[wasm_bindgen]
impl World {
    /// One body, as it is now.
    pub fn body(&self, body: JsBodyId) -> Result<Ts<Body>> {
        let body = read("body", body)?;
        typed(Body::of(self.0.borrow().body(body)?))
    }

    /// The pose of every body.
    #[wasm_bindgen(js_name = renderFrame)]
    pub fn render_frame(&self) -> Result<Ts<WorldFrame>> {
        typed(WorldFrame::of(&self.0.borrow()))
    }

    /// Outlines of every collider, joint and contact. Each line is six numbers: its two ends.
    #[wasm_bindgen(js_name = debugLines)]
    pub fn debug_lines(&self) -> Float32Array {
        let lines = self.0.borrow().debug_lines(|_| true).into_iter();
        floats(lines.flat_map(|line| [line.from, line.to]).flat_map(|end| end.to_array()))
    }

    /// The first solid between two points, but for the body to ignore.
    #[wasm_bindgen(js_name = castRay)]
    pub fn cast_ray(
        &self,
        from: JsVec3,
        to: JsVec3,
        ignored: Option<JsBodyId>,
    ) -> Result<Option<Ts<Hit>>> {
        let (from, to, ignored) =
            (read("from", from)?, read("to", to)?, read::<Option<BodyId>>("ignored", ignored)?);
        let accept =
            |_: ColliderId, found: &Collider| !found.def().sensor && Some(found.body()) != ignored;
        let world = self.0.borrow();
        let Some(physics_core::Hit { collider, fraction, point, normal, .. }) =
            world.cast_ray(from, to, accept)?
        else {
            return Ok(None);
        };
        typed(Hit { body: world.collider(collider)?.body(), collider, fraction, point, normal })
            .map(Some)
    }

    /// Of every bit of it, in hexadecimal.
    #[wasm_bindgen(js_name = exactHash)]
    pub fn exact_hash(&self) -> String {
        self.0.borrow().exact_hash().to_string()
    }
}

/// Saving and loading.
#[wasm_bindgen]
impl World {
    /// Copies it, at the cost of what is awake.
    #[wasm_bindgen(js_name = saveState)]
    pub fn save_state(&self) -> SavedWorld {
        SavedWorld(self.0.borrow().clone())
    }

    /// Goes back to a copy.
    #[wasm_bindgen(js_name = loadOwnState)]
    pub fn load_own_state(&self, saved: &SavedWorld) {
        self.0.borrow_mut().restore(&saved.0);
    }

    /// All of it, meshes too, to store or send. In Rust, an open `Engine<()>` reads and writes the same bytes.
    #[wasm_bindgen(js_name = toBytes, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.engine()?.to_bytes()?)
    }

    /// Checks and loads the state of any world with the same settings.
    #[wasm_bindgen(js_name = loadState)]
    pub fn load_state(&self, bytes: JsBytes) -> Result<()> {
        self.load(&bytes, Engine::load_state)
    }

    /// The same, for a state that an earlier release stored.
    #[wasm_bindgen(js_name = migrateState)]
    pub fn migrate_state(&self, bytes: JsBytes) -> Result<()> {
        self.load(&bytes, |engine, bytes| engine.migrate_state(bytes, |_, ()| Ok(())))
    }
}

impl World {
    fn engine(&self) -> Result<Engine<()>> {
        Ok(Engine::new(self.0.borrow().clone(), (), Policy::Open(OpenLimits::default()), None)?)
    }

    fn load(
        &self,
        bytes: &JsValue,
        load: impl FnOnce(&mut Engine<()>, &[u8]) -> Result<(), snapshot::Error>,
    ) -> Result<()> {
        let (bytes, mut engine) = (boundary::state(bytes)?, self.engine()?);
        load(&mut engine, &bytes)?;
        self.0.replace(engine.world);
        Ok(())
    }
}
