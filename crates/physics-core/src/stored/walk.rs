//! Visits each value of a frozen type in order. The same walk writes a state and reads one: a
//! writer leaves the values as they are, and a reader fills in a default.

/// What a [`Walk`] shows its values to.
pub trait Visitor {
    /// Goes into a struct's field or an array's item, by its place. The items of a list all have
    /// place 0, as has the content of an option. Only a field has a name.
    fn within(&mut self, place: usize, name: Option<&'static str>, walk: impl FnOnce(&mut Self));

    fn integer(&mut self, value: &mut u32);

    /// Numbers that belong together, such as a vector's.
    fn reals<const N: usize>(&mut self, values: &mut [f32; N]);

    /// Of a list. A reader must bound it, as that many items are then made.
    fn length(&mut self, length: &mut usize);
}

pub trait Walk: Sized {
    fn walk(&mut self, visitor: &mut impl Visitor);

    /// Lets `f32` show an array as one vector.
    fn walk_array<const N: usize>(items: &mut [Self; N], visitor: &mut impl Visitor) {
        for (place, item) in items.iter_mut().enumerate() {
            visitor.within(place, None, |visitor| item.walk(visitor));
        }
    }
}

/// Declares structs that implement `Default` and [`Walk`]. Those with `= their live type` are
/// [`frozen!`](crate::frozen!) too, and the rest are converted by hand.
macro_rules! walked {
    () => {};
    (@walk $name:ident $($field:ident)*) => {
        impl $crate::stored::Walk for $name {
            fn walk(&mut self, visitor: &mut impl $crate::stored::Visitor) {
                let mut places = 0..;
                $(visitor.within(places.next().unwrap_or(0), Some(stringify!($field)), |visitor| {
                    $crate::stored::Walk::walk(&mut self.$field, visitor)
                });)*
            }
        }
    };
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident = $live:ty { $($field:ident: $type:ty),* $(,)? }
        $($rest:tt)*
    ) => {
        $crate::frozen! {
            #[derive(Default)]
            $(#[$meta])*
            $vis struct $name = $live { $($field: $type),* }
        }
        walked! { @walk $name $($field)* }
        walked! { $($rest)* }
    };
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? }
        $($rest:tt)*
    ) => {
        #[derive(Default, ::serde::Serialize, ::serde::Deserialize)]
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* pub(super) $field: $type),* }
        walked! { @walk $name $($field)* }
        walked! { $($rest)* }
    };
}
pub(super) use walked;

macro_rules! walked_as_integers {
    ($($type:ty),*) => {$(
        impl Walk for $type {
            fn walk(&mut self, visitor: &mut impl Visitor) {
                let mut value = u32::from(*self);
                visitor.integer(&mut value);
                *self = value as $type;
            }
        }
    )*};
}

walked_as_integers!(u8, u16, u32);

impl Walk for bool {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        let mut value = u32::from(*self);
        visitor.integer(&mut value);
        *self = value != 0;
    }
}

impl Walk for f32 {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        visitor.reals(std::array::from_mut(self));
    }

    fn walk_array<const N: usize>(items: &mut [Self; N], visitor: &mut impl Visitor) {
        visitor.reals(items);
    }
}

impl<T: Walk, const N: usize> Walk for [T; N] {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        T::walk_array(self, visitor);
    }
}

impl<T: Walk + Default> Walk for Option<T> {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        let mut is_some = self.is_some();
        is_some.walk(visitor);
        if is_some {
            visitor.within(0, None, |visitor| self.get_or_insert_default().walk(visitor));
        }
    }
}

impl<T: Walk + Default> Walk for Vec<T> {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        let mut length = self.len();
        visitor.length(&mut length);
        self.resize_with(length, T::default);
        visitor.within(0, None, |visitor| self.iter_mut().for_each(|item| item.walk(visitor)));
    }
}

impl<A: Walk, B: Walk> Walk for (A, B) {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        visitor.within(0, None, |visitor| self.0.walk(visitor));
        visitor.within(1, None, |visitor| self.1.walk(visitor));
    }
}
