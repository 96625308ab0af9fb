//! Lays bracketed trees out, on one line or on several.

const WIDTH: usize = 96;

/// Deeper than this, indenting leaves no room, and would take quadratic space.
const MAX_INDENT: usize = 60;

pub(super) enum Doc {
    Word(String),
    Group(Group),
}

pub(super) struct Group {
    brackets: [char; 2],
    items: Vec<Doc>,
    /// How many items stay on the first line when the group is broken.
    heading: usize,
    /// The width on one line.
    width: usize,
}

impl Doc {
    pub fn word(text: impl Into<String>) -> Self {
        Self::Word(text.into())
    }

    fn group(brackets: [char; 2], heading: usize, items: Vec<Doc>) -> Self {
        let width = items.iter().map(Doc::width).fold(items.len() + 1, usize::saturating_add);
        Self::Group(Group { brackets, items, heading, width })
    }

    pub fn parens(heading: usize, items: Vec<Doc>) -> Self {
        Self::group(['(', ')'], heading, items)
    }

    /// `(head items...)`, where `heading` of the items stay beside the head.
    pub fn form(head: &str, heading: usize, items: impl IntoIterator<Item = Doc>) -> Self {
        Self::parens(heading + 1, std::iter::once(Doc::word(head)).chain(items).collect())
    }

    pub fn brackets(items: impl IntoIterator<Item = Doc>) -> Self {
        Self::group(['[', ']'], 1, items.into_iter().collect())
    }

    pub fn braces<'a>(fields: impl Iterator<Item = (&'a String, Doc)>) -> Self {
        let items = fields.flat_map(|(name, doc)| [Doc::word(name), doc]).collect();
        Self::group(['{', '}'], usize::MAX, items)
    }

    /// The same group, broken even where it would fit a line.
    pub fn broken(mut self) -> Self {
        if let Self::Group(group) = &mut self {
            group.width = usize::MAX;
        }
        self
    }

    fn width(&self) -> usize {
        match self {
            Self::Word(word) => word.chars().count(),
            Self::Group(group) => group.width,
        }
    }

    pub fn on_one_line(&self) -> String {
        let mut out = String::new();
        self.write(&mut out, None);
        out
    }

    pub fn on_lines(&self) -> String {
        let mut out = String::new();
        self.write(&mut out, Some(0));
        out
    }

    fn write(&self, out: &mut String, indent: Option<usize>) {
        let group = match self {
            Self::Word(word) => return out.push_str(word),
            Self::Group(group) => group,
        };
        let too_wide = |indent: &usize| *indent < MAX_INDENT && group.width > WIDTH - indent;
        let indent = indent.filter(too_wide).map(|indent| indent + 2);
        // Rows of words, as in a long list of numbers, fill their lines.
        let fills = group.items.iter().all(|item| matches!(item, Self::Word(_)));
        let mut column = indent.unwrap_or(0);
        out.push(group.brackets[0]);
        for (index, item) in group.items.iter().enumerate() {
            column = column.saturating_add(item.width()).saturating_add(1);
            match indent {
                Some(indent) if index >= group.heading && (!fills || column > WIDTH) => {
                    out.push('\n');
                    out.extend(std::iter::repeat_n(' ', indent));
                    column = indent.saturating_add(item.width());
                }
                _ if index > 0 => out.push(' '),
                _ => {}
            }
            item.write(out, indent);
        }
        out.push(group.brackets[1]);
    }
}
