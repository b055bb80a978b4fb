//! Typed 32-bit handles into arenas.

/// Declares a handle type. `id_type!(pub BlockId => Block)` also lets it index a `Vec<Block>` or `[Block]`.
macro_rules! id_type {
    ($(#[$meta:meta])* $vis:vis $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        $vis struct $name(pub u32);

        impl $crate::id::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                debug_assert!(u32::try_from(index).is_ok());
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
    ($(#[$meta:meta])* $vis:vis $name:ident => $item:ty) => {
        id_type!($(#[$meta])* $vis $name);
        id_type!(@index $name, Vec<$item>, $item);
        id_type!(@index $name, [$item], $item);
    };
    (@index $name:ident, $arena:ty, $item:ty) => {
        impl std::ops::Index<$name> for $arena {
            type Output = $item;

            #[inline]
            fn index(&self, id: $name) -> &$item {
                &self[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$name> for $arena {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self[id.0 as usize]
            }
        }
    };
}

pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;

    /// Appends `item` to `arena` and returns its handle.
    #[inline]
    fn push<T>(arena: &mut Vec<T>, item: T) -> Self {
        arena.push(item);
        Self::new(arena.len() - 1)
    }
}
