//! A chunk's metadata: the fields of each class of event and of constant. They differ between
//! releases of Java, so no layout is assumed.

use super::encoding::{count, number, text};
use crate::samples::Map;

/// Nothing that Java writes nests half as deep.
const DEEPEST: usize = 12;
/// A JDK's own is about 100 KB. Decoded, it takes many times its size.
const LARGEST: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Classes(Map<u64, Class>);

#[derive(Default)]
pub(super) struct Class {
    pub id: u64,
    pub name: String,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    class: u64,
    is_array: bool,
    encoding: Encoding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    /// Also the key of a constant.
    Number,
    Bytes(u8),
    Text,
    /// The fields of its class, one after another.
    Fields,
}

impl Encoding {
    fn of_class(name: &str) -> Self {
        match name {
            "char" | "short" | "int" | "long" => Self::Number,
            "boolean" | "byte" => Self::Bytes(1),
            "float" => Self::Bytes(4),
            "double" => Self::Bytes(8),
            "java.lang.String" => Self::Text,
            _ => Self::Fields,
        }
    }
}

/// Some fields of one class, looked up by name once for all of its values.
pub(super) struct Selection<'c, const N: usize> {
    classes: &'c Classes,
    fields: &'c [Field],
    indices: [Option<usize>; N],
}

impl<const N: usize> Selection<'_, N> {
    /// Takes a value from `bytes`, and gives the bytes of each field: none if the class lacks it.
    #[inline]
    pub fn take<'a>(&self, bytes: &mut &'a [u8]) -> Option<[&'a [u8]; N]> {
        let mut found = [&[][..]; N];
        for (index, field) in self.fields.iter().enumerate() {
            let before = *bytes;
            self.classes.skip_field(field, bytes, 0)?;
            if let Some(place) = self.indices.iter().position(|&it| it == Some(index)) {
                found[place] = &before[..before.len() - bytes.len()];
            }
        }
        Some(found)
    }
}

impl Classes {
    /// `event` is a metadata event, after its size and type.
    pub fn read(mut event: &[u8]) -> Option<Self> {
        let bytes = (event.len() <= LARGEST).then_some(&mut event)?;
        let [_start, _duration, _id] = [number(bytes)?, number(bytes)?, number(bytes)?];
        let strings = (0..count(bytes)?).map(|_| text(bytes)?.decode());
        let strings: Vec<_> = strings.collect::<Option<_>>()?;
        let mut classes = Self::default();
        classes.read_element(bytes, &strings, &mut Class::default(), 0)?;
        let encodings: Map<_, _> =
            classes.0.values().map(|it| (it.id, Encoding::of_class(&it.name))).collect();
        let fields = classes.0.values_mut().flat_map(|class| &mut class.fields);
        for field in fields.filter(|field| field.encoding == Encoding::Fields) {
            field.encoding = *encodings.get(&field.class)?;
        }
        Some(classes)
    }

    /// The metadata is a tree like XML's, whose names and values are indices into `strings`.
    fn read_element(
        &mut self,
        bytes: &mut &[u8],
        strings: &[String],
        parent: &mut Class,
        depth: usize,
    ) -> Option<()> {
        const LONGEST_NAME: usize = 256;
        let string = |bytes: &mut &[u8]| Some(strings.get(number(bytes)? as usize)?.as_str());
        let element = string(bytes).filter(|_| depth < DEEPEST)?;
        let (mut name, mut id, mut is_array, mut encoding) = ("", "", false, Encoding::Fields);
        for _ in 0..count(bytes)? {
            match (string(bytes)?, string(bytes)?) {
                (_, long) if long.len() > LONGEST_NAME => {}
                ("name", value) => name = value,
                ("id" | "class", value) => id = value,
                ("dimension", value) => is_array = value != "0",
                ("constantPool", "true") => encoding = Encoding::Number,
                _ => {}
            }
        }
        let mut class = Class::default();
        for _ in 0..count(bytes)? {
            self.read_element(bytes, strings, &mut class, depth + 1)?;
        }
        match element {
            "class" => {
                (class.id, class.name) = (id.parse().ok()?, name.to_owned());
                self.0.insert(class.id, class);
            }
            "field" => {
                let (name, class) = (name.to_owned(), id.parse().ok()?);
                parent.fields.push(Field { name, class, is_array, encoding });
            }
            _ => {}
        }
        Some(())
    }

    pub fn get(&self, id: u64) -> Option<&Class> {
        self.0.get(&id)
    }

    pub fn id_of(&self, name: &str) -> Option<u64> {
        self.0.values().filter(|class| class.name == name).map(|class| class.id).min()
    }

    pub fn select<const N: usize>(&self, class: &str, names: [&str; N]) -> Selection<'_, N> {
        let class = self.id_of(class).and_then(|id| self.get(id));
        let fields = class.map_or(&[][..], |class| &class.fields);
        let indices = names.map(|name| fields.iter().position(|field| field.name == name));
        Selection { classes: self, fields, indices }
    }

    /// Takes a constant of this class from `bytes`.
    pub fn skip_constant(&self, class: &Class, bytes: &mut &[u8]) -> Option<()> {
        self.skip_value(Encoding::of_class(&class.name), class.id, bytes, 0)
    }

    #[inline]
    fn skip_field(&self, field: &Field, bytes: &mut &[u8], depth: usize) -> Option<()> {
        match (field.is_array, field.encoding) {
            (false, Encoding::Number) => number(bytes).map(drop),
            (false, encoding) => self.skip_value(encoding, field.class, bytes, depth),
            (true, encoding) => (0..count(bytes)?)
                .try_for_each(|_| self.skip_value(encoding, field.class, bytes, depth)),
        }
    }

    /// A value takes a byte at least, so that no metadata can make this slow.
    fn skip_value(
        &self,
        encoding: Encoding,
        class: u64,
        bytes: &mut &[u8],
        depth: usize,
    ) -> Option<()> {
        match encoding {
            Encoding::Number => number(bytes).map(drop),
            Encoding::Bytes(length) => bytes.split_off(..usize::from(length)).map(drop),
            Encoding::Text => text(bytes).map(drop),
            Encoding::Fields => {
                let class =
                    self.get(class).filter(|it| !it.fields.is_empty() && depth < DEEPEST)?;
                class.fields.iter().try_for_each(|field| self.skip_field(field, bytes, depth + 1))
            }
        }
    }
}
